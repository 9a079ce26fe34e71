#include "ui/activity/activity_page.h"

#include "mcp/approval/write_desk.h"
#include "mcp/audit/audit_export.h"
#include "mcp/audit/audit_log.h"
#include "mcp/base/json.h"
#include "ui/activity/activity_list.h"
#include "ui/activity/calls_chart.h"
#include "ui/activity/filter_bar.h"
#include "ui/activity/wording.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/page.h"
#include "ui/widgets/phrases.h"

#include <QFileDialog>
#include <QMenu>
#include <nlohmann/json.hpp>

namespace countersign::ui {
namespace {

// However fast calls come, the page is read and drawn no more often.
constexpr std::chrono::milliseconds followInterval{400};

class ActivityPage final : public QWidget {
public:
    explicit ActivityPage(AppState &state)
        : m_state(state),
          m_counts(state),
          m_errand(state),
          m_notice(new Banner({iconButton("close", "Dismiss",
                                          [this] {
                                              m_errand.stop();
                                              m_notice->clear();
                                          })})),
          m_chart(new CallsChart),
          m_filters(new FilterBar(state)),
          m_list(new ActivityList(state))
    {
        QLayout *header =
            pageHeader("Activity", "Every call, decision and change, from the audit log.",
                       {button("&Verify", [this] { verify(); }, "", "check"), exportButton()});
        QFrame *chartCard = frame("card", padded(column({m_chart}), space::group, 10));
        setLayout(padded(column({header, m_notice, chartCard, m_filters, {m_list, 1}}, 12),
                         space::page, 24));

        m_following.setSingleShot(true);
        m_following.setInterval(followInterval);
        m_following.callOnTimeout(this, &ActivityPage::follow);
        connect(m_filters, &FilterBar::changed, this, &ActivityPage::search);
        connect(m_list, &ActivityList::clearingRequested, m_filters, &FilterBar::clear);
        connect(m_list, &ActivityList::undoRequested, this, &ActivityPage::undo);
        connect(m_list, &ActivityList::failed, this,
                [this](const Error &error) { m_notice->report(fail(error)); });
    }

    ~ActivityPage() override { m_state.service().audit().setListener({}); }

private:
    void showEvent(QShowEvent *) override
    {
        m_state.service().audit().setListener([this] {
            QMetaObject::invokeMethod(this, [this] { followSoon(); }, Qt::QueuedConnection);
        });
        follow();
    }

    void hideEvent(QHideEvent *) override
    {
        m_state.service().audit().setListener({});
        m_following.stop();
        // Later, "The write is undone." would seem to speak of another write.
        if (!m_errand.isBusy())
            m_notice->clear();
    }

    void resizeEvent(QResizeEvent *) override
    {
        m_chart->parentWidget()->setVisible(height() >= 560);
    }

    QPushButton *exportButton()
    {
        QPushButton *made = button("&Export", {}, "", "export");
        auto *menu = new QMenu(made);
        menu->addAction("As JSON Lines…", [this] { chooseFile(ExportFormat::JsonLines, "jsonl"); });
        menu->addAction("As CSV…", [this] { chooseFile(ExportFormat::Csv, "csv"); });
        connect(made, &QPushButton::clicked, menu, [made, menu] {
            menu->popup(made->mapToGlobal(
                QPoint(made->width() - menu->sizeHint().width(), made->height() + 2)));
        });
        return made;
    }

    void followSoon()
    {
        if (!m_following.isActive())
            m_following.start();
    }

    void follow()
    {
        if (m_list->isBusy() || m_counts.isBusy())
            return followSoon();
        m_list->follow(m_filters->filter());
        count();
    }

    void search()
    {
        m_list->search(m_filters->filter());
        count();
    }

    void count()
    {
        m_counts.start(
            [since = m_filters->filter().since](const AuditStore &store, const std::stop_token &) {
                return countCalls(store, since);
            },
            [this](const Result<CallCounts> &counts) {
                m_chart->set(counts.value_or(CallCounts()));
            });
    }

    // Runs a long reading that returns a number of entries, which `success` takes as %1.
    template <typename Work>
    void runErrand(const QString &meanwhile, const Work &work, const QString &success)
    {
        m_notice->set(Tone::Neutral, meanwhile);
        m_errand.start(work, [this, success](const Result<long long> &count) {
            if (count)
                m_notice->set(Tone::Success, success.arg(countText(*count, "entry", "entries")));
            else
                m_notice->report(fail(count.error()));
        });
    }

    void verify()
    {
        runErrand(
            "Checking the log…",
            [](const AuditStore &store, const std::stop_token &stop) { return store.verify(stop); },
            "The chain of %1 is sound.");
    }

    void chooseFile(ExportFormat format, const QString &suffix)
    {
        auto *dialog = new QFileDialog(this, "Export what the filters match", {}, "*." + suffix);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setDefaultSuffix(suffix);
        dialog->selectFile("countersign-activity." + suffix);
        connect(dialog, &QFileDialog::fileSelected, this, [this, format](const QString &path) {
            const auto work = [filter = m_filters->filter(), format,
                               path](const AuditStore &store, const std::stop_token &stop) {
                return exportEntries(store, filter, format, path, stop);
            };
            runErrand("Exporting…", work, "Exported %1.");
        });
        dialog->open();
    }

    void undo(const std::string &writeId)
    {
        m_notice->clear();
        const WriteDesk::Reply reply = [&state = m_state,
                                        self = QPointer(this)](const WriteOutcome &outcome) {
            QMetaObject::invokeMethod(&state, [self, outcome] {
                if (self)
                    self->reportUndo(parseJson(outcome.json).value_or(Json()));
            });
        };
        m_state.service().loop().post([&writes = m_state.service().writes(), writeId, reply] {
            writes.undo(writeId, reply);
        });
    }

    void reportUndo(const Json &outcome)
    {
        const std::string_view status = stringMember(outcome, "status");
        if (status == "committed")
            m_notice->set(Tone::Success, "The write is undone.");
        else if (status == "denied" || status == "expired" || status == "cancelled")
            m_notice->set(Tone::Neutral, "The undo was not approved, so nothing has changed.");
        else
            m_notice->set(Tone::Danger, revealed(stringMember(outcome, "error")).left(1000));
        followSoon();
    }

    AppState &m_state;
    LogReader m_counts;
    LogReader m_errand;
    QTimer m_following;
    Banner *m_notice;
    CallsChart *m_chart;
    FilterBar *m_filters;
    ActivityList *m_list;
};

} // namespace

QWidget *makeActivityPage(AppState &state)
{
    return new ActivityPage(state);
}

} // namespace countersign::ui
