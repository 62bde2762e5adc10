package dev.bpfjfr.analysis.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EnglishTest {
    @ParameterizedTest
    @EnumSource(Template.class)
    void everySlotOfATemplateIsFilled(Template template) {
        assertThat(English.of(template.of(1L, 2L, 3L, 4L, 5L, 6L))).doesNotContain("{", "}");
    }

    @Test
    void phrasesAndListsNest() {
        Phrase lost =
                Template.LOST.of(List.of(Template.LOST_RECORDS.of(1, "stalls"), Template.LOST_RECORDS.of(2, "cost")));

        assertThat(English.of(lost)).isEqualTo("Lost: 1 record of stalls, 2 records of cost.");
    }

    @Test
    void aNameIsNeitherATemplateNorAnEscapeSequence() {
        assertThat(English.of(Template.ON.of(Template.NAME.of("{1} $0 \\"), "a\u001b[2J\nb")))
                .isEqualTo("{1} $0 \\ on a?[2J?b");
    }
}
