#pragma once

#include "tests/mcp/preview/write_rig.h"
#include "tests/support/role_database.h"
#include "tests/support/signed_in_users.h"

namespace countersign::testing {

// A server whose users act as their database roles.
class ImpersonationRig : public QObject {
protected:
    static void addEngines() { WriteRig::addEngineRows({"postgresql", "mariadb"}); }

    // A fresh database and server, with a connection in admin mode.
    RoleDatabase &start(const std::string &engine)
    {
        m_database = &m_databases.try_emplace(engine, engine).first->second;
        m_database->reset();
        m_server.emplace(m_database->serviceDsn());
        connection().mode = QueryMode::Admin;
        m_users.admitTo(*m_server);
        return *m_database;
    }

    RoleDatabase &startForRow()
    {
        QFETCH(QString, engine);
        return start(engine.toStdString());
    }

    ConnectionSettings &connection() { return m_server->settings.connections.front(); }
    TestServer &as(const std::string &role) { return m_users.as(*m_server, role); }

    // The first value, or else the error.
    std::string valueAs(const std::string &role, const std::string &sql)
    {
        const ToolReply reply = as(role).query(sql);
        return reply.isError ? reply.error() : reply.rows().at(0).at(0).get<std::string>();
    }

    std::string roleSeenAs(const std::string &role)
    {
        return valueAs(role, "SELECT " + m_database->currentRole());
    }

    PendingCall startWrite(const std::string &role, const std::string &sql)
    {
        return as(role).startTool("execute_write_query", {{"query", sql}});
    }

    SignedInUsers m_users;
    std::map<std::string, RoleDatabase> m_databases;
    RoleDatabase *m_database = nullptr;
    std::optional<TestServer> m_server;
};

} // namespace countersign::testing
