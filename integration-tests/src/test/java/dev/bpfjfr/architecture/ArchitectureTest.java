package dev.bpfjfr.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.bpfjfr.it.support.Built;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The boundaries of docs/architecture.md. Each rule says what is allowed, so a new package is covered from the start. */
class ArchitectureTest {
    /** The packages below {@code dev.bpfjfr} that each module's classes are in. */
    private static final Map<String, String> MODULES = Map.ofEntries(
            entry("native-bridge/target/classes", "linux"),
            entry("protocol/target/classes", "protocol"),
            entry("collector/target/classes", "collector"),
            entry("jfr-events/target/classes", "jfr"),
            entry("analysis/target/classes", "analysis"),
            entry("jmc-plugin/target/classes", "jmc"),
            entry("agent/target/classes", "agent boot"),
            entry("samples/target/classes", "samples"),
            entry("benchmarks/target/classes", "bench"),
            entry("test-services/plain/target/classes", "services.plain"),
            entry("test-services/spring/target/classes", "services.spring"),
            entry("integration-tests/target/test-classes", "it soak architecture"));

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .importPaths(MODULES.keySet().stream().map(Built.ROOT::resolve).toList());
    private static final String[] OUTSIDE_THE_PRODUCT = ours("samples bench services it soak architecture");

    /** Each name stands for that package of ours and all below it. */
    private static String[] ours(String names) {
        return Stream.of(names.trim().split(" +"))
                .map(name -> "dev.bpfjfr." + name + "..")
                .toArray(String[]::new);
    }

    @Test
    void eachModuleHasItsOwnPackages() {
        MODULES.forEach((classes, packages) -> classes()
                .should()
                .resideInAnyPackage(ours(packages))
                .check(new ClassFileImporter().importPath(Built.ROOT.resolve(classes))));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            linux                | linux
            protocol             | protocol
            collector            | collector linux protocol
            jfr                  | jfr protocol.layout protocol.catalog protocol.stacks
            analysis             | analysis protocol.layout protocol.catalog
            jmc                  | jmc analysis protocol.layout protocol.catalog
            agent                | agent collector linux protocol jfr analysis
            agent.options        | agent.options collector linux protocol
            agent.jvm.recording  | agent.jvm.recording agent.options agent.console linux protocol jfr
            agent.console        | agent.console
            agent.nolog          | agent.nolog
            boot                 | boot
            samples              | samples
            bench                | bench linux
            services.plain       | services.plain
            services.spring      | services.spring
            it                   | it linux
            soak                 | soak it linux
            """)
    void aPackageUsesOnlyWhatItMay(String user, String allowed) {
        noClasses()
                .that()
                .resideInAnyPackage(ours(user))
                .should()
                .dependOnClassesThat(resideInAPackage("dev.bpfjfr..").and(not(resideInAnyPackage(ours(allowed)))))
                .check(CLASSES);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            dev.bpfjfr.analysis..                  | analysis jmc agent.cli
            jdk.jfr..                              | jfr agent
            com.sun.jna..                          | linux.sys jfr.hotspot
            net.bytebuddy..                        | agent.jvm.methods
            org.objectweb.asm..                    | jfr agent.jvm.hooks
            picocli..                              | agent.cli
            org.openjdk.jmc..                      | analysis.reader jmc
            org.openjdk.jmc.flightrecorder.rules.. | jmc.rules
            dev.bpfjfr.linux.bpf..                 | linux collector
            dev.bpfjfr.linux.libbpf..              | linux collector
            """)
    void onlySomePackagesOfTheProductUse(String used, String users) {
        noClasses()
                .that()
                .resideOutsideOfPackages(ours(users))
                .and()
                .resideOutsideOfPackages(OUTSIDE_THE_PRODUCT)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(used)
                .check(CLASSES);
    }

    /** With {@code attach} there is no collector in the JVM. The names of counters are an option's value, for both sides. */
    @Test
    void theJvmsSideReachesTheCollectorOnlyThroughTheProtocol() {
        noClasses()
                .that()
                .resideInAPackage("dev.bpfjfr.agent.jvm..")
                .should()
                .dependOnClassesThat(resideInAnyPackage("dev.bpfjfr.collector..", "dev.bpfjfr.linux.probe..")
                        .and(not(simpleName("CounterNames"))))
                .check(CLASSES);
    }

    @Test
    void theEmitterAndTheRecordingMakeNoKernelCall() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.bpfjfr.agent.jvm", "dev.bpfjfr.agent.jvm.recording..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(ours("linux.sys linux.perf"))
                .check(CLASSES);
    }

    @Test
    void theCollectorsCoreKnowsNoFeature() {
        noClasses()
                .that()
                .resideInAnyPackage(ours("collector.core collector.ctypes"))
                .should()
                .dependOnClassesThat(resideInAPackage("dev.bpfjfr.collector..")
                        .and(not(resideInAnyPackage(ours("collector.core collector.ctypes")))))
                .check(CLASSES);
    }

    /** The model and the trees are values. English is made from them afterwards. */
    @Test
    void theModelHoldsNoEnglish() {
        noClasses()
                .that()
                .resideInAnyPackage(ours("analysis.event analysis.interval analysis.model analysis.programs"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(ours("analysis.text"))
                .check(CLASSES);
    }

    /** The tests on real servers show what the agent finds with no help from the application. */
    @Test
    void theTestServicesHaveNoEventsOfTheirOwn() {
        noClasses()
                .that()
                .resideInAnyPackage(ours("services"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("jdk.jfr..")
                .check(CLASSES);
    }

    @Test
    void noPackagesDependOnEachOther() {
        slices().matching("dev.bpfjfr.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    /** One collector may come to serve several JVMs. */
    @Test
    void noTracedProcessIsStatic() {
        List<JavaClass> staticTypes = CLASSES.stream()
                .flatMap(type -> type.getFields().stream())
                .filter(field -> field.getModifiers().contains(JavaModifier.STATIC))
                .flatMap(field -> field.getAllInvolvedRawTypes().stream())
                .toList();

        assertThat(staticTypes).isNotEmpty().noneMatch(type -> type.isAssignableTo("dev.bpfjfr.linux.process.Tracee"));
    }
}
