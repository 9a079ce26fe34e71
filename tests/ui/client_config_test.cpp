#include "mcp/base/text.h"
#include "tests/support/testing.h"
#include "ui/clients/config_file.h"

#include <QRandomGenerator>
#include <QTemporaryDir>

namespace countersign::testing {

// Declared first, since moc loses its way in raw strings.
class ClientConfigTest : public QObject {
    Q_OBJECT

    // For the app of that name, with its file in a fresh folder.
    [[nodiscard]] ui::ConfigChange changeFor(const QString &name) const;
    [[nodiscard]] QString backups() const { return m_folder->filePath("backups"); }

    std::unique_ptr<QTemporaryDir> m_folder;

private slots:
    void init();
    void merges_data();
    void merges();
    void leavesAloneWhatItCannotRead_data();
    void leavesAloneWhatItCannotRead();
    void keepsEveryByteOfAnyJson();
    void writesWhatEachAppReads();
    void keepsLinkModeAndByteOrderMark();
    void keepsWhatWasWrittenMeanwhile();
    void refusesWhatIsNoWritableFile();
};

namespace {

Result<ui::ConfigEdit> editedWithOneMember(bool isToml, const QByteArray &text)
{
    return isToml ? ui::editToml(text.toStdString(), "s", {"u = 1"})
                  : ui::editJson(text.toStdString(), "s", {"\"u\": 1"}, ui::JsonComments::Allowed);
}

std::string randomJson(QRandomGenerator &random, int depth, bool isObject)
{
    const auto pick = [&random](std::initializer_list<const char *> texts) {
        return std::string(texts.begin()[random.bounded(int(texts.size()))]);
    };
    const auto gap = [&] {
        return pick({"", "", " ", "\n\t", "\r\n", "/* \"}, */", "// ], \"\n"});
    };
    if (!isObject && (depth == 0 || random.bounded(2) == 0))
        return pick({"1", "-2.50", "null", R"("}//\"")", R"("\\")", "\"ü/*\"", "[]"});
    isObject = isObject || random.bounded(2) == 0;
    std::string text = (isObject ? "{" : "[") + gap();
    for (int left = random.bounded(4); left > 0; --left) {
        const std::string key = pick({R"("s")", R"("\u0073")", R"("countersign")", R"("x")"});
        text += isObject ? key + gap() + ":" + gap() : "";
        text += randomJson(random, depth - 1, depth > 1) + gap() + (left > 1 ? "," : "") + gap();
    }
    return text + (isObject ? "}" : "]");
}

} // namespace

ui::ConfigChange ClientConfigTest::changeFor(const QString &name) const
{
    const std::vector<ui::ClientApp> apps = ui::clientApps();
    ui::ClientApp app = *std::ranges::find(apps, name, &ui::ClientApp::name);
    app.file = m_folder->filePath(QFileInfo(app.file).fileName());
    return {app, {"http://127.0.0.1:7417/mcp", "/opt/a \"b\"/bridge", "/home/ü\\x"}, "cs_01"};
}

void ClientConfigTest::init()
{
    m_folder = std::make_unique<QTemporaryDir>();
}

void ClientConfigTest::merges_data()
{
    QTest::addColumn<bool>("isToml");
    QTest::addColumn<QByteArray>("before");
    QTest::addColumn<QByteArray>("after");
    bool isToml = false;
    // With ' for ", and @ for our TOML table.
    const auto add = [&isToml](const char *name, QByteArray before, QByteArray after) {
        QTest::newRow(name) << isToml << before.replace('\'', '"')
                            << after.replace('\'', '"').replace('@', "[s.countersign]\nu = 1\n");
    };
    add("empty", "", "{\n  's': {\n    'countersign': {\n      'u': 1\n    }\n  }\n}\n");
    add("only a comment", "// hi",
        "// hi\n{\n  's': {\n    'countersign': {\n      'u': 1\n    }\n  }\n}\n");
    add("tabs, and a comment last", "{\n\t's': {\n\t\t'a': {} // mine\n\t}\n}",
        "{\n\t's': {\n\t\t'a': {}, // mine\n\t\t'countersign': {\n\t\t\t'u': 1\n\t\t}\n\t}\n}");
    add("trailing commas", "{\n 's': {\n  'a': [1,],\n },\n}",
        "{\n 's': {\n  'a': [1,],\n  'countersign': {\n   'u': 1\n  }\n },\n}");
    add("CRLF", "{\r\n  's': {}\r\n}\r\n",
        "{\r\n  's': {\r\n    'countersign': {\r\n      'u': 1\r\n    }\r\n  }\r\n}\r\n");
    add("ours is there", "{\n  's': {\n    'countersign': {'old': 1}, /* b */ 'b': 1.10\n  }\n}",
        "{\n  's': {\n    'countersign': {\n      'u': 1\n    }, /* b */ 'b': 1.10\n  }\n}");
    add("a project's list, and half a character", "{'p':{'s':{}},'h':'\\ud83d'}",
        "{'p':{'s':{}},'h':'\\ud83d',\n  's': {\n    'countersign': {\n      'u': 1\n    }\n  "
        "}\n}");
    isToml = true;
    add("empty TOML", "", "@");
    add("no last line break", "# hi\n[s.a]\nx = 1 # why", "# hi\n[s.a]\nx = 1 # why\n\n@");
    add("TOML with CRLF", "a = 1\r\n", "a = 1\r\n\r\n[s.countersign]\r\nu = 1\r\n");
    add("our tables, apart",
        "[s.'countersign']\nargs = [\n 1,\n]\n\n# b\n[s.b]\nx = 1\n[s.countersign.env]\nT = "
        "'''\nü\n'''\n[z]\n",
        "@\n# b\n[s.b]\nx = 1\n[z]\n");
    add("ours inline", "[s]\ncountersign = { a = 1 }\nb = { c = 2 }\n", "[s]\nb = { c = 2 }\n\n@");
    add("ours dotted", "s.countersign.a = 1\ns.b.c = 2\n", "s.b.c = 2\n\n@");
    add("our header in a text", "t = '''\n[s.countersign]\n'''\n",
        "t = '''\n[s.countersign]\n'''\n\n@");
}

void ClientConfigTest::merges()
{
    QFETCH(bool, isToml);
    QFETCH(QByteArray, before);
    QFETCH(QByteArray, after);
    const Result<ui::ConfigEdit> edit = editedWithOneMember(isToml, before);
    QCOMPARE(problemOf(edit), "");
    QCOMPARE(edit->text, after.toStdString());
    const ui::ConfigEdit again = must(editedWithOneMember(isToml, after));
    QCOMPARE(again.text, edit->text);
    QCOMPARE(again.removed, again.added);
}

void ClientConfigTest::leavesAloneWhatItCannotRead_data()
{
    QTest::addColumn<QString>("app");
    QTest::addColumn<QByteArray>("bytes");
    QTest::addColumn<QString>("problem");
    const auto add = [](const char *name, const char *app, const QByteArray &bytes,
                        const char *problem) { QTest::newRow(name) << app << bytes << problem; };
    add("missing comma", "Cursor", "{\n\"a\": \"hunter2\"\n\"b\": 1}", "not valid JSON at line 3");
    add("open comment", "Cursor", "{} /* hunter2", "line 1");
    add("lone comma", "VS Code", "{,}", "line 1");
    add("two commas", "VS Code", "{\"a\": 1,,}", "line 1");
    add("comment where none may be", "Claude Desktop", "{\n// x\n}", "line 2");
    add("a list", "Claude Code", "[]", "one object");
    add("servers in a list", "VS Code", "{\"servers\": []}", "not an object");
    add("zero bytes", "Cursor", QByteArray("{}\0\0", 4), "not text");
    add("UTF-16", "Cursor", QByteArray("\xFF\xFE{\0}\0", 6), "not saved as UTF-8");
    add("wrong TOML", "Codex", "a = 1\nb = hunter2\n", "not valid TOML at line 2");
    add("servers inline", "Codex", "mcp_servers = { a = { b = 1 } }\n",
        "cannot be added to safely");
    add("ours beside another", "Codex", "mcp_servers = { a = {}, countersign = {} }\n", "safely");
    add("servers as an array", "Codex", "[[mcp_servers]]\na = 1\n", "safely");
}

void ClientConfigTest::leavesAloneWhatItCannotRead()
{
    QFETCH(QString, app);
    QFETCH(QByteArray, bytes);
    QFETCH(QString, problem);
    const ui::ConfigChange change = changeFor(app);
    const ui::ConfigChange::Plan shown = must(change.plan());
    writeFile(change.app.file, bytes);

    const std::string message = problemOf(change.apply(shown, backups()));

    VERIFY_CONTAINS(message, problem.toStdString());
    QVERIFY(!qt(message).contains("hunter2"));
    QCOMPARE(readFile(change.app.file), bytes);
}

void ClientConfigTest::keepsEveryByteOfAnyJson()
{
    QRandomGenerator random(6);
    for (int round = 0; round < 2000; ++round) {
        const std::string before = randomJson(random, 3, true);
        const ui::ConfigEdit edit =
            must(editedWithOneMember(false, QByteArray::fromStdString(before)));
        Json expected = Json::parse(before, nullptr, true, true);
        expected["s"]["countersign"] = {{"u", 1}};
        QVERIFY2(Json::parse(edit.text, nullptr, false, true) == expected, before.c_str());
        size_t kept = 0;
        for (const char c : edit.text)
            kept += kept < before.size() && c == before[kept] ? 1 : 0;
        QVERIFY2(kept == before.size() || !edit.removed.empty(), before.c_str());
    }
}

void ClientConfigTest::writesWhatEachAppReads()
{
    const auto written = [this](const QString &name, bool hasUrl = true) {
        ui::ConfigChange change = changeFor(name);
        change.server.url.resize(hasUrl ? change.server.url.size() : 0);
        QFile::remove(change.app.file);
        const bool isPrivate =
            must(change.apply(must(change.plan()), backups())).isEmpty()
            && !(QFile::permissions(change.app.file) & (QFile::ReadGroup | QFile::ReadOther));
        return isPrivate ? readFile(change.app.file).toStdString() : "Others can read it.";
    };
    const auto listed = [](const char *key, const Json &entry) {
        return Json{{key, {{"countersign", entry}}}};
    };
    Json http{{"url", "http://127.0.0.1:7417/mcp"},
              {"headers", {{"Authorization", "Bearer cs_01"}}}};
    Json stdio{{"command", "/opt/a \"b\"/bridge"},
               {"args", Json::array({"--home", "/home/ü\\x"})},
               {"env", {{"COUNTERSIGN_TOKEN", "cs_01"}}}};
    QCOMPARE(Json::parse(written("Cursor")), listed("mcpServers", http));
    QCOMPARE(Json::parse(written("Claude Desktop")), listed("mcpServers", stdio));
    http["type"] = "http";
    stdio["type"] = "stdio";
    QCOMPARE(Json::parse(written("Claude Code")), listed("mcpServers", http));
    QCOMPARE(Json::parse(written("VS Code")), listed("servers", http));
    QCOMPARE(Json::parse(written("VS Code", false)), listed("servers", stdio));
    QCOMPARE(written("Codex"), "[mcp_servers.countersign]\nurl = \"http://127.0.0.1:7417/mcp\"\n"
                               "http_headers = { Authorization = \"Bearer cs_01\" }\n");
    VERIFY_CONTAINS(written("Codex", false), "env = { COUNTERSIGN_TOKEN = \"cs_01\" }");
}

void ClientConfigTest::keepsLinkModeAndByteOrderMark()
{
    const ui::ConfigChange change = changeFor("VS Code");
    const QString real = m_folder->filePath("dotfiles/mcp.json");
    const QByteArray before = "\xEF\xBB\xBF// mine\r\n{}";
    QVERIFY(QDir(m_folder->path()).mkpath("dotfiles/.git"));
    writeFile(real, before);
    QFile::setPermissions(real, QFile::ReadOwner | QFile::WriteOwner | QFile::ReadGroup);
    const QFile::Permissions mode = QFile::permissions(real);
    QVERIFY(QFile::link("dotfiles/mcp.json", change.app.file));

    const ui::ConfigChange::Plan plan = must(change.plan());
    QCOMPARE(readFile(real), before);
    const QString backup = must(change.apply(plan, backups()));

    VERIFY_CONTAINS(joined(plan.warnings), "Git repository");
    QVERIFY(QFileInfo(change.app.file).isSymLink());
    QVERIFY(readFile(real).startsWith("\xEF\xBB\xBF// mine\r\n{\r\n  \"servers\""));
    QCOMPARE(QFile::permissions(real), mode);
    QCOMPARE(readFile(backup), before);
    QVERIFY(backup.startsWith(backups()) && !(QFile::permissions(backup) & QFile::ReadGroup));
}

void ClientConfigTest::keepsWhatWasWrittenMeanwhile()
{
    const ui::ConfigChange change = changeFor("Claude Code");
    writeFile(change.app.file, "{\"starts\": 1}");
    const ui::ConfigChange::Plan shown = must(change.plan());

    const QByteArray unseen = "{\"mcpServers\": {\"countersign\": {}}}";
    writeFile(change.app.file, unseen);
    VERIFY_CONTAINS(problemOf(change.apply(shown, backups())), "changed meanwhile");
    QCOMPARE(readFile(change.app.file), unseen);

    writeFile(change.app.file, "{\"starts\": 2}");
    QCOMPARE(readFile(must(change.apply(shown, backups()))), "{\"starts\": 2}");
    QVERIFY(readFile(change.app.file).startsWith("{\"starts\": 2,"));
}

void ClientConfigTest::refusesWhatIsNoWritableFile()
{
    const ui::ConfigChange change = changeFor("Cursor");
    const QString &file = change.app.file;
    writeFile(file, "{}");
    writeFile(backups(), "in the way");
    VERIFY_CONTAINS(problemOf(change.apply(must(change.plan()), backups())), "cannot be backed up");
    QCOMPARE(readFile(file), "{}");
    QFile::setPermissions(file, QFile::ReadOwner);
    VERIFY_CONTAINS(problemOf(change.plan()), "read-only");
    QVERIFY(QFile::remove(file) && QFile::link("nowhere", file));
    VERIFY_CONTAINS(problemOf(change.plan()), "not a regular file");
    QVERIFY(QFile::remove(file));
    writeFile(file, {});
    QVERIFY(QFile::resize(file, 65 << 20));
    VERIFY_CONTAINS(problemOf(change.plan()), "larger than 64 MiB");
}

COUNTERSIGN_TEST(ClientConfigTest)

} // namespace countersign::testing

#include "client_config_test.moc"
