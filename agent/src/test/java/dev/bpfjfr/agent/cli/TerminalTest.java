package dev.bpfjfr.agent.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import org.junit.jupiter.api.Test;

class TerminalTest {
    private static final String HOSTILE = "a\u001b[2J\u009b\u202e\rb";

    @Test
    void namesCannotSendControlCodes() {
        assertThat(Terminal.harmless(Terminal.oneLine(HOSTILE + "\n"))).isEqualTo("a?[2J???b?");
    }

    @Test
    void jsonEscapesThemAndKeepsTheName() {
        StringBuilder printed = new StringBuilder();
        Terminal.printJson(out -> out.value(HOSTILE), printed::append);
        String json = printed.toString().strip();

        assertThat(json).doesNotContainPattern("\\p{Cc}");
        assertThat(JsonParser.parseString(json).getAsString()).isEqualTo(HOSTILE);
    }
}
