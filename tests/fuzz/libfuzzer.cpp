// The fuzzer's entry points. FUZZ_TARGET names the target; the last argument is its corpus folder.
#include "tests/fuzz/targets/fuzz_target.h"
#include "tests/fuzz/targets/mutation.h"
#include "tests/support/testing.h"

#include <QDir>

using namespace countersign::testing;

namespace {

FuzzTarget &chosenTarget()
{
    static const auto target = makeFuzzTarget(qgetenv("FUZZ_TARGET").toStdString());
    return *target;
}

const std::vector<std::string> &chosenSeeds()
{
    static const std::vector<std::string> seeds = chosenTarget().seeds();
    return seeds;
}

} // namespace

extern "C" {

size_t LLVMFuzzerMutate(char *data, size_t size, size_t maxSize);

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static const QCoreApplication application(*argc, *argv);
    const std::vector<std::string> &seeds = chosenSeeds();
    const QDir corpus(QCoreApplication::arguments().constLast());
    for (size_t i = 0; corpus.exists() && i < seeds.size(); ++i)
        writeFile(corpus.filePath("seed-" + QString::number(i)), qt(seeds[i]).toUtf8());
    return 0;
}

size_t LLVMFuzzerCustomMutator(char *data, size_t size, size_t maxSize, unsigned seed)
{
    if (seed % 3 == 0)
        return LLVMFuzzerMutate(data, size, maxSize);
    return mutated({data, size}, chosenSeeds(), seed).copy(data, maxSize);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    chosenTarget().run({data, size});
    return 0;
}
}
