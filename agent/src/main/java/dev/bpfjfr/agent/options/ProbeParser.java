package dev.bpfjfr.agent.options;

import dev.bpfjfr.collector.probes.ProbeSpec;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.probe.CallKind;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.linux.probe.Provider;
import dev.bpfjfr.linux.probe.Providers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks the form of a probe. */
final class ProbeParser {
    private ProbeParser() {}

    /** For {@code probe=}. */
    static ProbeSpec parse(Option option) throws OptionException {
        String kind = option.asText().split(":", 2)[0];
        for (CallKind call : CallKind.values()) {
            if (call.kind().equalsIgnoreCase(kind)) {
                return new ProbeSpec.Call(call, target(option, call.kind(), call.targetSyntax()));
            }
        }
        List<String> calls =
                Arrays.stream(CallKind.values()).map(CallKind::kind).toList();
        return new ProbeSpec.Point(parse(option, Provider::hasBuiltInProgram, calls));
    }

    /** For {@code attach.PROGRAM=}. */
    static Probe parseForProgram(Option option) throws OptionException {
        return parse(option, provider -> true, List.of());
    }

    private static Probe parse(Option option, Predicate<Provider> allowed, List<String> otherKinds)
            throws OptionException {
        String kind = option.asText().split(":", 2)[0];
        Optional<Provider> provider = Providers.find(kind).filter(allowed);
        if (provider.isEmpty()) {
            List<String> kinds = new ArrayList<>(otherKinds);
            Providers.ALL.stream().filter(allowed).map(Provider::kind).forEach(kinds::add);
            throw option.bad(
                    "'" + kind + "' is not a kind of probe that it takes. " + Spelling.choose(kind, kinds, ""));
        }
        return new Probe(
                provider.get(),
                target(option, provider.get().kind(), provider.get().targetSyntax()));
    }

    private static String target(Option option, String kind, String syntax) throws OptionException {
        String form = syntax.replace("[+OFFSET]", "(\\+(0[xX]\\p{XDigit}+|\\d+))?")
                .replace("LIB", ".+")
                .replaceAll("\\bN\\b", "[1-9][0-9]*")
                .replaceAll("\\b(FUNCTION|GROUP|NAME|PROVIDER|EVENT)\\b", Matcher.quoteReplacement("[\\w.$*-]+"));
        String target = option.value()
                .substring(Math.min(kind.length() + 1, option.value().length()));
        if (!Pattern.compile(form, Pattern.CASE_INSENSITIVE).matcher(target).matches()) {
            throw option.bad("write it as " + kind + ":" + syntax + ".");
        }
        boolean hasPath = syntax.startsWith("LIB") && target.contains("/") && !target.startsWith("/");
        return hasPath ? option.prefixDirectory(target) : target;
    }
}
