package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Throws;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;
import org.openjdk.jmc.flightrecorder.rules.IResult;
import org.openjdk.jmc.flightrecorder.rules.IRule;
import org.openjdk.jmc.flightrecorder.rules.RuleRegistry;
import org.openjdk.jmc.flightrecorder.rules.Severity;
import org.openjdk.jmc.flightrecorder.rules.util.RulesToolkit;

/** JMC's own rules find nothing in an application's recording that the agent has put there. */
class StockRulesIT {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"V17, agent", "V25, agent", "V17, attach"})
    void theOnlyErrorIsTheApplicationsOwn(Jdk jdk, String way) throws Exception {
        Recorded recorded = new Jvm(jdk, directory)
                .by(way)
                .main(Throws.class)
                .recording("wait=on,method=" + Throws.class.getName() + "#work")
                .record();

        assertThat(recorded.events("kernel.MethodCall")).hasSize(1);
        assertThat(recorded.texts("jdk.JavaErrorThrow", "message")).containsOnly(Throws.MESSAGE);
        assertThat(verdicts(recorded.jmc())).containsEntry("Errors", Severity.OK);
    }

    private static Map<String, Severity> verdicts(IItemCollection events) throws Exception {
        Map<String, Severity> verdicts = new TreeMap<>();
        var stock = RuleRegistry.getRules().stream()
                .filter(rule -> !rule.getId().startsWith("bpfjfr."))
                .toList();
        for (Map.Entry<IRule, Future<IResult>> result : RulesToolkit.evaluateParallel(
                        stock, events, IPreferenceValueProvider.DEFAULT_VALUES, 1)
                .entrySet()) {
            verdicts.put(result.getKey().getId(), result.getValue().get().getSeverity());
        }
        return verdicts;
    }
}
