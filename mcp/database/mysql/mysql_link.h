#pragma once

#include "mcp/database/engine.h"

#include <mysql.h>

namespace countersign {

// One signed-in connection of Connector/C.
class MySqlLink {
public:
    // While it lives, this thread's waits inside the library end when `limits` say stop. The
    // library then takes the connection for lost.
    class Bounded {
    public:
        explicit Bounded(const Limits &limits);
        Bounded(const Bounded &) = delete;
        ~Bounded();

    private:
        const Limits *m_outer;
    };

    // What is sent while it lives leaves together, and wakes the server once.
    class InOnePacket {
    public:
        explicit InOnePacket(const MySqlLink &link);
        InOnePacket(const InOnePacket &) = delete;
        ~InOnePacket();

    private:
        MYSQL *m_handle;
    };

    [[nodiscard]] static Result<MySqlLink> open(const Dsn &dsn, int tunnelPort,
                                                const Limits &limits);

    [[nodiscard]] MYSQL *handle() const { return m_handle.get(); }
    [[nodiscard]] bool isMariaDb() const { return m_isMariaDb; }
    // An error in the server's words, with its codes.
    [[nodiscard]] Error error(unsigned code, const char *sqlState, const char *text) const;
    [[nodiscard]] Error lastError() const;

    // These three are for short statements of our own, inside a Bounded.
    [[nodiscard]] Result<std::vector<Row>> query(std::string_view text);
    [[nodiscard]] Result<> send(std::string_view text);
    [[nodiscard]] Result<std::vector<Row>> receive();

    // Closes the socket at once, whatever is under way on it.
    void sever();

private:
    MySqlLink() = default;

    std::unique_ptr<MYSQL, decltype(&mysql_close)> m_handle{nullptr, &mysql_close};
    bool m_isMariaDb = false;
};

} // namespace countersign
