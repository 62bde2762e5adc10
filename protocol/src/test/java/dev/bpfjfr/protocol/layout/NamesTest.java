package dev.bpfjfr.protocol.layout;

import static org.assertj.core.api.Assertions.assertThat;

import javax.lang.model.SourceVersion;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamesTest {
    @ParameterizedTest
    @CsvSource({
        "pid, pid",
        "9-my, _9_my",
        "new, new_",
        "null, null_",
        "duration, duration_",
        "javaThread, javaThread_",
        "é, __",
        "a.b, a_b",
        "record, record"
    })
    void fieldsFollowTheDocumentedRules(String member, String field) {
        assertThat(Names.field(member)).isEqualTo(field);
    }

    @Test
    void onlyFieldsHaveReservedNames() {
        assertThat(Names.type("bpf", "duration", "int")).isEqualTo("bpf.duration.int_");
    }

    @Property(seed = "20261225")
    void anyTextBecomesALegalNameThatStaysAsItIs(@ForAll String text) {
        String name = Names.field(text);

        assertThat(SourceVersion.isName(name)).as(name).isTrue();
        assertThat(Names.field(name)).isEqualTo(name);
    }
}
