#include <QFile>
#include <countersign/extension.h>

using namespace countersign::sdk;

// A plugin that does the steps that a test sends it, and tells what came of each.
class Probe : public QObject, public Extension {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID COUNTERSIGN_EXTENSION_IID FILE "probe.json")
    Q_INTERFACES(countersign::sdk::Extension)

public:
    void registerWith(Server &server, const Json &config) override
    {
        m_journal = QString::fromStdString(config.value("journal", ""));
        note("register");
        server.addTool({.name = config.value("tool", "probe"), .handler = runSteps});
        server.addTool({"probe_query"}, {{"query"}}, [](Call &call, const std::string &query) {
            return call.database().query(query);
        });
    }

    void setup(const Json &config) override
    {
        note("setup");
        if (config.contains("crash"))
            std::_Exit(70);
        if (config.contains("fail"))
            throw Error(config.value("fail", ""));
    }

    void teardown() override { note("teardown"); }

private:
    void note(const QByteArray &event) const
    {
        QFile journal(m_journal);
        if (!m_journal.isEmpty() && journal.open(QFile::Append))
            journal.write(event + " ");
    }

    static Json runSteps(Call &call, const Json &arguments)
    {
        std::shared_ptr<Transaction> transaction;
        Json outcomes = Json::array();
        for (const Json &step : arguments.at("steps")) {
            try {
                outcomes.push_back(runStep(call, transaction, step.get<std::string>()));
            } catch (const Error &error) {
                outcomes.push_back(error.what());
            }
        }
        return outcomes;
    }

    static Json runStep(Call &call, std::shared_ptr<Transaction> &transaction,
                        const std::string &step)
    {
        if (step == "confirm")
            return call.requestWriteConfirmation("Probing", {{"z", 1}, {"a", "text"}});
        if (step == "scopes")
            return call.currentScopes();
        if (step == "commit")
            return transaction->commit().at("success");
        if (step.starts_with("begin")) {
            transaction = call.database().transaction(
                std::chrono::seconds(step == "begin briefly" ? 0 : 300));
            transaction->begin();
            return true;
        }
        if (step == "throw in scope") {
            call.database().inTransaction([](Transaction &scoped) {
                scoped.write("DELETE FROM t");
                throw Error("thrown");
            });
        }
        if (!transaction)
            return call.database().query(step);
        return step.starts_with("SELECT") ? transaction->query(step).at("rows")
                                          : transaction->write(step).at("row_count");
    }

    QString m_journal;
};

#include "probe.moc"
