#include "tests/fuzz/targets/fuzz_target.h"
#include "tests/fuzz/targets/mutation.h"
#include "tests/support/testing.h"

namespace countersign::testing {

// The fuzzer's targets without the fuzzer: their seeds, and always the same mutations of those.
class FuzzReplayTest : public QObject {
    Q_OBJECT

private slots:
    void propertiesHold_data()
    {
        QTest::addColumn<int>("mutations");
        QTest::newRow("sql") << 10'000;
        QTest::newRow("dsn") << 2'000;
        QTest::newRow("messages") << 2'000;
    }

    void propertiesHold()
    {
        QFETCH(int, mutations);
        const std::unique_ptr<FuzzTarget> target = makeFuzzTarget(QTest::currentDataTag());
        const std::vector<std::string> seeds = target->seeds();
        std::vector<std::string> inputs = seeds;
        for (int i = 0; i < mutations; ++i)
            inputs.push_back(mutated(seeds[i % seeds.size()], seeds, i));

        size_t gotThrough = 0;
        for (const std::string &input : inputs) {
            try {
                gotThrough += target->run(input) ? 1 : 0;
            } catch (const std::exception &broken) {
                QFAIL(fmt::format("{}\nInput: {}", broken.what(), input).c_str());
            }
        }
        qInfo("%zu of %zu inputs got through to the last parser", gotThrough, inputs.size());
        QVERIFY(gotThrough > inputs.size() / 200);
    }
};

COUNTERSIGN_TEST(FuzzReplayTest)

} // namespace countersign::testing

#include "fuzz_replay_test.moc"
