#pragma once

#include <string>

class QFileInfo;
class QString;

// What is wrong with the names of the files in a folder of extensions.
namespace countersign {

// Empty unless another file in its folder is an extension of the same name.
[[nodiscard]] std::string whyAmbiguous(const QFileInfo &extension);

// Points to a file that may have been meant.
[[nodiscard]] std::string whyNotFound(const std::string &module, const QString &folder);

} // namespace countersign
