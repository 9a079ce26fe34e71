#include "extensions/python/python_process.h"

#include "extensions/host/discovery.h"
#include "mcp/database/socket_wait.h"

#include <QProcessEnvironment>
#include <QStandardPaths>
#include <countersign/database.h>

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace countersign {
namespace {

constexpr int childChannel = 3;
constexpr size_t maxMessageBytes = 64 << 20;
constexpr size_t maxPrintedLineBytes = 16 << 10;

class ArgumentList {
public:
    explicit ArgumentList(const QStringList &texts)
    {
        std::ranges::transform(texts, std::back_inserter(m_texts), &QFile::encodeName);
        for (QByteArray &text : m_texts)
            m_pointers.push_back(text.data());
        m_pointers.push_back(nullptr);
    }

    [[nodiscard]] char *const *data() const { return m_pointers.data(); }

private:
    std::vector<QByteArray> m_texts;
    std::vector<char *> m_pointers;
};

std::pair<Descriptor, Descriptor> socketPair()
{
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        throw std::system_error(errno, std::generic_category(), "Python cannot be started");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

pid_t spawn(const QStringList &command, int channel, int output)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, channel, childChannel);
    // A database driver may have left its socket inheritable.
    posix_spawn_file_actions_addclosefrom_np(&files, childChannel + 1);
    // In a group of its own, so that Ctrl+C leaves it to us to tear it down.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    const ArgumentList arguments(command);
    pid_t id = 0;
    const int error = ::posix_spawn(&id, *arguments.data(), &files, &attributes, arguments.data(),
                                    ArgumentList(pythonEnvironment()).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0)
        throw std::system_error(error, std::generic_category(), "Python cannot be started");
    return id;
}

// Reads what is there, and gives each whole line. False at the end.
bool readLines(int descriptor, std::string &unread,
               const std::function<void(std::string_view)> &onLine)
{
    char buffer[32 << 10];
    const ssize_t size = ::recv(descriptor, buffer, sizeof buffer, MSG_DONTWAIT);
    if (size <= 0)
        return false;
    size_t start = 0;
    size_t searched = unread.size();
    unread.append(buffer, size_t(size));
    for (size_t end = 0; (end = unread.find('\n', searched)) != std::string::npos;
         searched = start = end + 1)
        onLine(std::string_view(unread).substr(start, end - start));
    unread.erase(0, start);
    return true;
}

} // namespace

QStringList pythonCommand()
{
    // The system's, before whatever a version manager has put on the path.
    QString python = QStandardPaths::findExecutable("python3", {"/usr/bin"});
    if (python.isEmpty())
        python = QStandardPaths::findExecutable("python3");
    if (python.isEmpty())
        throw sdk::Error("Python extensions need python3, which is not installed.");
    // Isolated, unbuffered, and without site-packages.
    return {python, "-I", "-S", "-u", "-B", "-X", "utf8", bundledFolder() + "/python/run.py"};
}

QStringList pythonEnvironment()
{
    QStringList variables = QProcessEnvironment::systemEnvironment().toStringList();
    variables.removeIf([](const QString &variable) {
        return !QStringList{"PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR"}.contains(
            variable.section('=', 0, 0));
    });
    return variables;
}

PythonProcess::Conversation::Conversation(std::shared_ptr<PythonProcess> process)
    : m_process(std::move(process))
{
    const std::scoped_lock lock(m_process->m_mutex);
    m_id = ++m_process->m_lastId;
    m_process->m_conversations[m_id] = this;
}

PythonProcess::Conversation::~Conversation()
{
    const std::scoped_lock lock(m_process->m_mutex);
    m_process->m_conversations.erase(m_id);
}

Result<Json> PythonProcess::Conversation::receive(const Limits &limits)
{
    PythonProcess &process = *m_process;
    std::unique_lock lock(process.m_mutex);
    const auto hasNews = [&] { return !m_inbox.empty() || !process.m_isAlive; };
    m_isWaiting = true;
    while (!hasNews() && !limits.mustStop()) {
        if (process.m_isBeingRead)
            m_arrived.wait_until(lock, limits.cancellation, limits.deadline(),
                                 [&] { return hasNews() || !process.m_isBeingRead; });
        else
            process.readMessages(lock, limits);
    }
    m_isWaiting = false;
    process.passOnReading();

    if (limits.cancellation.stop_requested())
        return fail(Error::Code::Cancelled, "The call was cancelled.");
    if (!m_inbox.empty()) {
        Result<Json> message(tl::in_place, std::move(m_inbox.front()));
        m_inbox.pop_front();
        return message;
    }
    if (!m_process->m_isAlive)
        return fail(Error::Code::Disconnected,
                    "The extension's process ended. What it had not committed was rolled back.");
    return fail(Error::Code::TimedOut,
                "The extension did nothing for {} s, and was stopped. What it had not committed "
                "was rolled back.",
                limits.timeout.count());
}

PythonProcess::PythonProcess(const QString &extensionPath,
                             std::shared_ptr<ExtensionActivity> activity)
    : m_activity(std::move(activity))
{
    auto [channel, childsChannel] = socketPair();
    auto [output, childsOutput] = socketPair();
    m_processId = spawn(pythonCommand() + QStringList{"serve", extensionPath}, childsChannel.get(),
                        childsOutput.get());
    m_channel = std::move(channel);
    m_output = std::move(output);
    m_logger = std::thread(&PythonProcess::logUntilEnd, this);
}

PythonProcess::~PythonProcess()
{
    kill();
    m_logger.join();
    // Only now, so that its id cannot pass to another process while kill() may still use it.
    ::waitpid(m_processId, nullptr, 0);
}

void PythonProcess::send(const Json &message, std::chrono::seconds patience)
{
    const std::string line = toJsonText(message) + "\n";
    const std::scoped_lock writing(m_writing);
    const Limits limits{.timeout = patience};
    for (std::string_view rest = line; !rest.empty();) {
        const ssize_t sent =
            ::send(m_channel.get(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0) {
            rest.remove_prefix(size_t(sent));
            continue;
        }
        if (errno != EAGAIN
            || !waitForSocket(m_channel.get(), {.read = true, .write = true}, limits))
            return kill();
        // The child may itself be waiting to write.
        std::unique_lock lock(m_mutex);
        if (!m_isBeingRead && isReadable(m_channel.get()))
            readMessages(lock, limits);
        passOnReading();
    }
}

void PythonProcess::kill()
{
    ::kill(-m_processId, SIGKILL);
    ::shutdown(m_channel.get(), SHUT_RDWR);
    const std::scoped_lock lock(m_mutex);
    m_isAlive = false;
    for (const auto &[id, conversation] : m_conversations)
        conversation->m_arrived.notify_one();
}

bool PythonProcess::isAlive() const
{
    const std::scoped_lock lock(m_mutex);
    return m_isAlive;
}

size_t PythonProcess::conversationCount() const
{
    const std::scoped_lock lock(m_mutex);
    return m_conversations.size();
}

void PythonProcess::readMessages(std::unique_lock<std::mutex> &lock, const Limits &limits)
{
    m_isBeingRead = true;
    lock.unlock();
    if (waitForSocket(m_channel.get(), {.read = true}, limits)) {
        if (!readLines(m_channel.get(), m_unread, [this](std::string_view line) { deliver(line); })
            || m_unread.size() > maxMessageBytes)
            kill();
    }
    lock.lock();
    m_isBeingRead = false;
}

void PythonProcess::passOnReading()
{
    const auto waiting = std::ranges::find_if(
        m_conversations, [](const auto &entry) { return entry.second->m_isWaiting; });
    if (!m_isBeingRead && waiting != m_conversations.end())
        waiting->second->m_arrived.notify_one();
}

void PythonProcess::logUntilEnd()
{
    std::string printed;
    const auto log = [this](std::string_view line) { m_activity->log(line); };
    pollfd watched[] = {{.fd = m_output.get(), .events = POLLIN},
                        {.fd = m_channel.get(), .events = POLLRDHUP}};
    while (watched[1].revents == 0) {
        if (::poll(watched, 2, -1) > 0 && watched[0].revents != 0
            && !readLines(m_output.get(), printed, log))
            watched[0].fd = -1;
        if (printed.size() > maxPrintedLineBytes) {
            log(printed);
            printed.clear();
        }
    }
    if (!printed.empty())
        log(printed);
    kill();
}

void PythonProcess::deliver(std::string_view line)
{
    Result<Json> message = parseJson(line);
    if (!message || !member(*message, "call").is_number_integer()) {
        m_activity->log("It sent something that cannot be read: "
                        + (message ? "it names no call" : message.error().message));
        return kill();
    }
    const std::scoped_lock lock(m_mutex);
    const auto found = m_conversations.find((*message)["call"].get<long long>());
    if (found == m_conversations.end())
        return;
    found->second->m_inbox.push_back(std::move(*message));
    found->second->m_arrived.notify_one();
}

} // namespace countersign
