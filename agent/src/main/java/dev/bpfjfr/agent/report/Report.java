package dev.bpfjfr.agent.report;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.jmc.Evidence;
import dev.bpfjfr.jmc.Recordings;
import dev.bpfjfr.jmc.Words;
import dev.bpfjfr.jmc.rules.Findings;
import dev.bpfjfr.jmc.rules.Findings.Finding;
import dev.bpfjfr.jmc.stalls.Stall;
import dev.bpfjfr.jmc.stalls.Tally;
import dev.bpfjfr.layout.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.flightrecorder.rules.Severity;

/**
 * The verdicts on a recording, worst first.
 *
 * @param stalls without waits for work
 */
public record Report(
        Path file,
        Evidence evidence,
        @Nullable String damage,
        List<Finding> findings,
        List<Stall> stalls,
        List<Tally> byCause) {
    public static Report of(Path file, Recordings.Loaded loaded) {
        Evidence evidence = new Evidence(loaded.events());
        List<Stall> stalls =
                evidence.stalls().all().filter(stall -> !stall.idle()).toList();
        return new Report(
                file, evidence, loaded.damage(), Findings.of(evidence), stalls, Tally.by(stalls, Stall::cause));
    }

    public List<Finding> with(Severity severity) {
        return findings.stream()
                .filter(finding -> finding.verdict().severity() == severity)
                .toList();
    }

    String name() {
        return Words.name(String.valueOf(file.getFileName()));
    }

    public String overview() {
        String causes = byCause.stream()
                .map(cause -> cause.longest().cause().label() + " " + Words.duration(cause.nanos()))
                .collect(Collectors.joining(", "));
        return name() + " covers " + Words.duration(evidence.coverage().duration()) + "."
                + (causes.isEmpty() ? "" : " Stalled time of all threads: " + causes + ".");
    }

    public JsonWriter writeMembers(JsonWriter out) throws IOException {
        out.name("startTime")
                .value(Instant.ofEpochSecond(0, evidence.coverage().start()).toString());
        out.name("nanos").value(evidence.coverage().duration()).name("damage").value(damage);
        Json.writeObjects(out.name("stalls"), byCause, (json, cause) -> {
            json.name("type").value(cause.longest().cause().type());
            json.name("count").value(cause.count()).name("nanos").value(cause.nanos());
        });
        Json.writeObjects(out.name("verdicts"), findings, (json, finding) -> {
            json.name("rule").value(finding.rule()).name("name").value(finding.name());
            json.name("severity").value(finding.verdict().severity().name());
            json.name("score").value((int) finding.verdict().score());
            json.name("summary").value(finding.verdict().summary());
            json.name("explanation").value(finding.verdict().explanation());
            json.name("solution").value(finding.verdict().solution());
        });
        return out;
    }
}
