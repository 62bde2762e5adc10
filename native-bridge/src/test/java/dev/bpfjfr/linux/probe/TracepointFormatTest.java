package dev.bpfjfr.linux.probe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.linux.probe.TracepointFormat.Member;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TracepointFormatTest {
    @ParameterizedTest
    @CsvSource({
        "int dfd, 8, 0, NUMBER INLINE 4 true",
        "const char * filename, 8, 0, POINTER INLINE 8 false",
        "char comm[TASK_COMM_LEN], 16, 1, TEXT INLINE 1 true",
        "__u8 saddr[sizeof(struct sockaddr_in6)], 28, 0, ARRAY INLINE 1 false",
        "unsigned long args[6], 48, 0, ARRAY INLINE 8 false",
        "__data_loc char[] name, 4, 0, TEXT FROM_RECORD 1 false",
        "__rel_loc u32[] words, 4, 0, ARRAY FROM_MEMBER 4 false",
        "struct odd thing, 12, 0, ARRAY INLINE 1 false",
        "bool flag, 1, 0, BOOL INLINE 1 false"
    })
    void membersAreReadByTheirDeclaredType(String declaration, int size, int signed, String expected) {
        String format =
                "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n\tfield:%s;\toffset:8;\tsize:%d;\tsigned:%d;\n";

        List<Member> members = TracepointFormat.parse(format.formatted(declaration, size, signed))
                .members();

        assertThat(members)
                .extracting(m -> m.kind() + " " + m.storage() + " " + m.elementSize() + " " + m.signed())
                .containsExactly(expected);
    }

    @Test
    void noFieldOfThisKernelsTracepointsIsMissed() throws Exception {
        try (Tracefs tracefs = Tracefs.open()) {
            assertThat(tracefs.tracepoints()).hasSizeGreaterThan(100).allSatisfy(tracepoint -> {
                String format = tracefs.read(tracepoint, "format");
                assertThat(TracepointFormat.parse(format).members())
                        .as(format)
                        .hasSize((int) format.lines()
                                        .filter(line -> line.startsWith("\tfield:"))
                                        .count()
                                - 4);
            });
        }
    }
}
