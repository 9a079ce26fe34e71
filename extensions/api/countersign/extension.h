#pragma once

#include <countersign/server.h>

#include <QObject>
#include <QtPlugin>

namespace countersign::sdk {

// What a plugin's root object implements. Each function runs once each time it is enabled.
// `config` is its block of the settings, with "dbms", "max_rows" and "transport" added.
class Extension {
public:
    virtual ~Extension();

    virtual void registerWith(Server &server, const Json &config) = 0;
    virtual void setup(const Json &config);
    // After its last call has ended. When Countersign quits, in reverse load order.
    virtual void teardown();
};

} // namespace countersign::sdk

// Its number is the API's version.
#define COUNTERSIGN_EXTENSION_IID "countersign.Extension/1"
Q_DECLARE_INTERFACE(countersign::sdk::Extension, COUNTERSIGN_EXTENSION_IID)
