package dev.bpfjfr.protocol.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jdk.jfr.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the files that repeat names from the catalogue against it. */
class CatalogTest {
    private static final Path ROOT = Path.of("..");

    static List<Layout> types() {
        return Catalog.types();
    }

    private static Map<String, String> settings(String jfc) throws Exception {
        return Configuration.create(ROOT.resolve("jfc/" + jfc)).getSettings();
    }

    @Test
    void theCatalogueListsEveryTypeThatIsDeclaredOnce() throws Exception {
        List<Object> declared = new ArrayList<>(
                Stream.of(StallCause.values()).map(StallCause::layout).toList());
        for (Class<?> group : List.of(
                AgentEvents.class,
                ContainerEvents.class,
                KernelEvents.class,
                OmittedEvent.class,
                WaitEvents.class,
                RequestEvents.class,
                VirtualEvents.class,
                ProbeEvents.class,
                ProgramEvents.class)) {
            for (java.lang.reflect.Field constant : group.getFields()) {
                if (constant.getType() == Layout.class) {
                    declared.add(constant.get(null));
                }
            }
        }
        assertThat(declared).containsExactlyInAnyOrderElementsOf(types());
        assertThat(types().stream().map(Layout::name)).doesNotHaveDuplicates().allMatch(Catalog::isAgentType);
    }

    @ParameterizedTest
    @ValueSource(strings = {"bpfjfr-low.jfc", "bpfjfr-all.jfc"})
    void aSettingsFileNamesOnlyKnownTypesAndGivesEachCauseAThreshold(String jfc) throws Exception {
        Map<String, String> settings = settings(jfc);

        assertThat(settings.keySet().stream()
                        .map(setting -> setting.replaceAll("#.*", ""))
                        .filter(Catalog::isAgentType)
                        .toList())
                .isSubsetOf(types().stream().map(Layout::name).toList());
        for (StallCause cause : StallCause.values()) {
            assertThat(settings)
                    .containsEntry(cause.type() + "#enabled", "true")
                    .containsKey(cause.type() + "#threshold");
        }
    }

    @Test
    void theFileForEverythingEnablesEveryType() throws Exception {
        Map<String, String> settings = settings("bpfjfr-all.jfc");

        assertThat(types()).allSatisfy(type -> assertThat(settings).containsEntry(type.name() + "#enabled", "true"));
    }

    @Test
    void theManualNamesEveryTypeAndField() throws IOException {
        String manual = Files.readString(ROOT.resolve("docs/events.md"))
                + Files.readString(ROOT.resolve("docs/stalls.md"))
                + Files.readString(ROOT.resolve("docs/waits.md"))
                + Files.readString(ROOT.resolve("docs/sampling.md"))
                + Files.readString(ROOT.resolve("docs/requests.md"))
                + Files.readString(ROOT.resolve("docs/virtual-threads.md"));
        Stream<String> names = types().stream()
                .flatMap(type -> Stream.concat(
                        Stream.of(type.name()), type.fields().stream().map(Field::name)))
                // The manual gives these as a range.
                .filter(name -> !name.matches("arg[1-4]"));

        assertThat(names.filter(name -> !manual.contains("`" + name + "`")))
                .as("missing in the manual")
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource(StallCause.class)
    void aCauseHasASubjectAndALegendOfItsOwn(StallCause cause) {
        assertThat(cause.payload()).contains(cause.subject());
        assertThat(cause.subject().shape()).isInstanceOf(Shape.Text.class);
        assertThat(EnumSet.complementOf(EnumSet.of(cause)))
                .noneMatch(other -> other.legend().rgb() == cause.legend().rgb())
                .noneMatch(other -> other.legend().label().equals(cause.legend().label()));
    }
}
