#pragma once

#include "mcp/database/dsn.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QTabBar;

namespace countersign::ui {

class Banner;

// A form for each engine, which a pasted DSN fills.
class DsnForm final : public QWidget {
    Q_OBJECT

public:
    DsnForm();

    void setDsn(const Dsn &dsn);
    [[nodiscard]] Result<Dsn> dsn() const;
    [[nodiscard]] sql::Dialect dialect() const;
    // A name for the connection, from its database's.
    [[nodiscard]] QString suggestedName() const;

signals:
    // By the person.
    void edited();

private:
    [[nodiscard]] QWidget *makeFilePart();
    [[nodiscard]] QWidget *makeServerPart();
    [[nodiscard]] QWidget *makeOdbcPart();
    [[nodiscard]] Result<Dsn> serverDsn() const;
    void takePasted(bool isFinished);
    void showParts();

    QLineEdit *m_paste;
    Banner *m_pasteProblem;
    QTabBar *m_engine;
    QLineEdit *m_file;
    QLineEdit *m_odbc;
    QLineEdit *m_host;
    QLineEdit *m_port;
    QLineEdit *m_database;
    QLineEdit *m_user;
    QLineEdit *m_password;
    QComboBox *m_tls;
    QLineEdit *m_caFile;
    QLineEdit *m_options;
    QCheckBox *m_usesSsh;
    QLineEdit *m_sshDestination;
    QLineEdit *m_sshKey;
    QLineEdit *m_sshJump;
    QWidget *m_sshPart = nullptr;
    QWidget *m_filePart;
    QWidget *m_serverPart;
    QWidget *m_odbcPart;
};

} // namespace countersign::ui
