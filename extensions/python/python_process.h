#pragma once

#include "extensions/host/activity.h"
#include "mcp/base/json.h"
#include "mcp/database/work_limits.h"
#include "mcp/transport/local_socket_posix.h"

#include <QStringList>

#include <condition_variable>
#include <map>
#include <thread>

namespace countersign {

// The interpreter and its arguments, up to run.py's own. Throws if there is no Python.
[[nodiscard]] QStringList pythonCommand();
// None of our variables but those for language, time zone and finding programs.
[[nodiscard]] QStringList pythonEnvironment();

// A child that runs one extension, and the JSON lines to and from it. Safe from any thread.
class PythonProcess {
public:
    // The messages of one call.
    class Conversation {
    public:
        explicit Conversation(std::shared_ptr<PythonProcess> process);
        ~Conversation();

        [[nodiscard]] long long id() const { return m_id; }
        // Fails with Disconnected, TimedOut or Cancelled.
        [[nodiscard]] Result<Json> receive(const Limits &limits);

    private:
        friend class PythonProcess;

        const std::shared_ptr<PythonProcess> m_process;
        long long m_id;
        std::condition_variable_any m_arrived;
        std::deque<Json> m_inbox;
        bool m_isWaiting = false;
    };

    // What it prints goes to the activity's log. Throws if it cannot start.
    PythonProcess(const QString &extensionPath, std::shared_ptr<ExtensionActivity> activity);
    ~PythonProcess();

    // Ends a child that does not read for `patience`.
    void send(const Json &message, std::chrono::seconds patience);
    void kill();
    [[nodiscard]] bool isAlive() const;
    [[nodiscard]] size_t conversationCount() const;

private:
    // Whoever waits first reads for all: a thread of its own would add a hand-off to each message.
    void readMessages(std::unique_lock<std::mutex> &lock, const Limits &limits);
    void passOnReading();
    void logUntilEnd();
    void deliver(std::string_view line);

    const std::shared_ptr<ExtensionActivity> m_activity;
    Descriptor m_channel;
    Descriptor m_output;
    int m_processId = 0;
    std::mutex m_writing;
    mutable std::mutex m_mutex;
    std::map<long long, Conversation *> m_conversations;
    long long m_lastId = 0;
    bool m_isAlive = true;
    bool m_isBeingRead = false;
    std::string m_unread;
    std::thread m_logger;
};

} // namespace countersign
