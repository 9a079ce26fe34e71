#include "extensions/yaml/yaml_sources.h"
#include "ui/extensions/extension_dialogs.h"
#include "ui/state/app_state.h"
#include "ui/widgets/question.h"
#include "ui/widgets/visible_text.h"

#include <QWidget>

namespace countersign::ui {
namespace {

void saveEach(AppState &state, std::vector<YamlSource> sources, const QString &path,
              const Configuration::Done &done)
{
    if (sources.empty()) {
        done(removeYamlSources(path));
        return state.rescanExtensions();
    }
    const YamlSource source = sources.back();
    sources.pop_back();
    const auto next = [&state, name = source.name, sources, path, done](const Result<> &saved) {
        if (!saved)
            return done(saved);
        // The file is then the only lasting copy.
        if (state.configuration().isInMemoryOnly(name))
            return done(fail(Error::Code::Unavailable,
                             "There is no keychain here, so {} lasts only until Countersign quits, "
                             "and the file is left as it is.",
                             name));
        saveEach(state, sources, path, done);
    };
    if (!state.settings().connection(source.name))
        return state.configuration().saveConnection({}, {.name = source.name}, source.dsn, {},
                                                    next);

    // As after an earlier try that stopped half way.
    state.configuration().readDsn(source.name, [source, next](const Result<Dsn> &existing) {
        next(existing == source.dsn
                 ? Result<>()
                 : fail(Error::Code::Invalid,
                        "There is another connection named {} already. Rename one of the two.",
                        source.name));
    });
}

} // namespace

void moveSourcesToKeychain(AppState &state, const ExtensionManifest &manifest, QWidget *parent,
                           const Configuration::Done &done)
{
    const auto sources = readYamlSources(manifest.path);
    if (!sources)
        return done(fail(sources.error()));
    Question question{.title = "Move these databases out of the file?",
                      .text = "Each becomes a read-only connection that no agent has yet, with its "
                              "DSN in the keychain. Their entries are then removed from the file.",
                      .action = "Move"};
    for (const YamlSource &source : *sources)
        question.items.append(revealed(source.name + ": " + source.dsn.summary()));
    ask(parent, question,
        [&state, sources, path = manifest.path, done] { saveEach(state, *sources, path, done); });
}

} // namespace countersign::ui
