package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.elf.Binary;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

class PackagingIT {
    private static final String STUBS = "dev/bpfjfr/agent/nolog/";

    /** The build rewrites the libraries' logging calls, so no compiler notices when a new version needs another stub. */
    @Test
    void everyLoggingCallOfTheLibrariesHasAStub() throws Exception {
        Set<String> used = new TreeSet<>();
        try (ZipFile jar = new ZipFile(Built.JAR.toFile())) {
            for (ZipEntry entry : jar.stream()
                    .filter(file -> file.getName().endsWith(".class"))
                    .toList()) {
                new ClassReader(jar.getInputStream(entry)).accept(collector(used), ClassReader.SKIP_DEBUG);
            }
        }
        Set<String> offered = new TreeSet<>(Set.of("Logger.<init>()V", "Level.<init>()V"));
        for (String name : List.of("Logger", "Level")) {
            Class<?> stub = Class.forName(STUBS.replace('/', '.') + name);
            Arrays.stream(stub.getDeclaredFields())
                    .forEach(field -> offered.add(stub.getSimpleName() + "." + field.getName()));
            Arrays.stream(stub.getDeclaredMethods())
                    .forEach(method -> offered.add(
                            stub.getSimpleName() + "." + method.getName() + Type.getMethodDescriptor(method)));
        }

        assertThat(used).contains("Level.FINE").isSubsetOf(offered);
    }

    @Test
    void theJarIsSmallAndHasLibbpfWithItsLicencesForBothArchitectures() throws Exception {
        assertThat(Files.size(Built.JAR)).isLessThan(15_000_000);
        try (FileSystem jar = FileSystems.newFileSystem(Built.JAR)) {
            for (Architecture architecture : Architecture.values()) {
                Path bundle = jar.getPath("META-INF/bpfjfr/native", architecture.machine());
                for (String file : List.of("libbpf.so.1", "libelf.so.1", "licences/libbpf1", "licences/LGPL-3")) {
                    assertThat(Files.size(bundle.resolve(file))).isPositive();
                }
                assertThat(Files.readString(bundle.resolve("licences/VERSIONS")))
                        .contains("libbpf1 ", "libelf1");
            }
        }
    }

    @Test
    void java8CanLoadTheEntryClassAndSoIsNotAborted() throws Exception {
        try (FileSystem jar = FileSystems.newFileSystem(Built.JAR)) {
            byte[] launcher = Files.readAllBytes(jar.getPath("dev/bpfjfr/boot/Launcher.class"));
            assertThat(ByteBuffer.wrap(launcher).getInt(4)).isEqualTo(Opcodes.V1_8);
        }
    }

    @Test
    void muslHasEachCFunctionThatTheAgentCalls() throws Exception {
        Set<String> musl = Binary.read(Path.of("/lib/ld-musl-" + Built.HOST + ".so.1"))
                .functions()
                .keySet();
        for (String binding : List.of("dev.bpfjfr.linux.sys.Libc", "dev.bpfjfr.jfr.hotspot.OwnProcess")) {
            assertThat(Class.forName(binding, false, getClass().getClassLoader())
                            .getDeclaredMethods())
                    .filteredOn(method -> Modifier.isNative(method.getModifiers()))
                    .isNotEmpty()
                    .allMatch(method -> musl.contains(method.getName()));
        }
    }

    private static ClassVisitor collector(Set<String> used) {
        MethodVisitor instructions = new MethodVisitor(Opcodes.ASM9) {
            @Override
            public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
                visitMethodInsn(opcode, owner, name, "", false);
            }

            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
                if (owner.startsWith(STUBS) || owner.startsWith("java/util/logging/")) {
                    used.add(owner.replace(STUBS, "") + "." + name + descriptor);
                }
            }
        };
        return new ClassVisitor(Opcodes.ASM9) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String descriptor, String signature, String[] thrown) {
                return instructions;
            }
        };
    }
}
