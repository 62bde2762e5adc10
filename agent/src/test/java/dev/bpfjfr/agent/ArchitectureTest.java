package dev.bpfjfr.agent;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The boundaries of docs/architecture.md. */
class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.bpfjfr");
    private static final String[] JFR = {"jdk.jfr..", "dev.bpfjfr.jfr..", "dev.bpfjfr.agent.emitter.."};
    private static final String[] KERNEL_CALLS = {
        "..linux.sys..", "..linux.bpf..", "..linux.perf..", "..linux.libbpf..", "..linux.probe.."
    };

    private static void forbid(String from, String... to) {
        noClasses()
                .that()
                .resideInAPackage(from)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(to)
                .check(CLASSES);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "linux",
                "layout",
                "agent.collector",
                "agent.seam",
                "agent.programs",
                "agent.objects",
                "agent.ctypes",
                "agent.probes",
                "agent.counters",
                "agent.stalls",
                "agent.attach"
            })
    void theCollectorKnowsNothingOfJfr(String part) {
        forbid("dev.bpfjfr." + part + "..", JFR);
    }

    @Test
    void theEmitterMakesNoKernelCallAndSeesOnlyTheSeam() {
        forbid("dev.bpfjfr.agent.emitter..", KERNEL_CALLS);
        forbid("dev.bpfjfr.agent.emitter..", "dev.bpfjfr.agent.collector..");
        forbid("dev.bpfjfr.agent.seam..", "dev.bpfjfr.linux..", "dev.bpfjfr.agent.collector..");
    }

    @Test
    void modulesKnowOnlyWhatIsBelowThem() {
        forbid("dev.bpfjfr.linux..", "dev.bpfjfr.agent..", "dev.bpfjfr.layout..");
        forbid(
                "dev.bpfjfr.jmc..",
                "dev.bpfjfr.agent..",
                "dev.bpfjfr.linux..",
                "dev.bpfjfr.jfr..",
                "dev.bpfjfr.layout..");
        forbid("dev.bpfjfr.jfr..", "dev.bpfjfr.agent..", "dev.bpfjfr.linux..");
        forbid(
                "dev.bpfjfr.samples..",
                "dev.bpfjfr.agent..",
                "dev.bpfjfr.linux..",
                "dev.bpfjfr.jfr..",
                "dev.bpfjfr.layout..");
        forbid(
                "dev.bpfjfr.boot..",
                "dev.bpfjfr.agent..",
                "dev.bpfjfr.linux..",
                "dev.bpfjfr.jfr..",
                "dev.bpfjfr.layout..");
    }

    @Test
    void jnaStaysInOnePackageOfEachModule() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.bpfjfr.linux.sys", "dev.bpfjfr.jfr.hotspot")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("com.sun.jna..")
                .check(CLASSES);
    }
}
