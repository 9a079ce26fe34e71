#pragma once

#include <QTemporaryDir>

namespace countersign::testing {

// A certificate authority that nobody else trusts. Its files last as long as it does.
class CertificateAuthority {
public:
    struct Issued {
        QString certificateFile;
        QString keyFile; // Only the servers' user can read it.
    };

    CertificateAuthority();

    [[nodiscard]] QString caFile() const { return m_folder.filePath("ca.crt"); }
    // A server certificate for one host name or IP address.
    [[nodiscard]] Issued issue(const QString &host) const;

private:
    QTemporaryDir m_folder;
};

} // namespace countersign::testing
