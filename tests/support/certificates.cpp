#include "tests/support/certificates.h"

#include "tests/support/server_process.h"

#include <QHostAddress>

namespace countersign::testing {
namespace {

void makeCertificate(const QString &name, const CertificateAuthority::Issued &files,
                     const QStringList &more)
{
    runCommand("openssl",
               QString("req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1")
                       .split(' ')
                   << "-subj" << "/CN=" + name << "-out" << files.certificateFile << "-keyout"
                   << files.keyFile << more,
               RunAs::Ourselves);
    QFile::setPermissions(files.certificateFile,
                          QFile::ReadOwner | QFile::ReadGroup | QFile::ReadOther);
}

} // namespace

CertificateAuthority::CertificateAuthority()
{
    QFile::setPermissions(m_folder.path(),
                          QFile::permissions(m_folder.path()) | QFile::ExeGroup | QFile::ExeOther);
    makeCertificate("Test authority", {caFile(), m_folder.filePath("ca.key")}, {});
}

CertificateAuthority::Issued CertificateAuthority::issue(const QString &host) const
{
    Issued files{m_folder.filePath(host + ".crt"), m_folder.filePath(host + ".key")};
    if (QFile::exists(files.keyFile))
        return files;
    const QString kind = QHostAddress(host).isNull() ? "DNS" : "IP";
    makeCertificate(host, files,
                    {"-CA", caFile(), "-CAkey", m_folder.filePath("ca.key"), "-addext",
                     "subjectAltName=" + kind + ":" + host, "-addext",
                     "basicConstraints=critical,CA:FALSE"});
    giveToServerUser(files.keyFile);
    return files;
}

} // namespace countersign::testing
