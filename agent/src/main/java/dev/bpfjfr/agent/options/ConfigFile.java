package dev.bpfjfr.agent.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A file of options, one a line, as any editor may have saved it. A comma does not separate here. */
final class ConfigFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_LINE = 8192;
    private static final List<String> QUOTES = List.of("\"\"", "''", "“”", "‘’");

    private ConfigFile() {}

    static List<Option> read(Option config) throws OptionException {
        Path file = config.asPath();
        List<Option> options = new ArrayList<>();
        int number = 0;
        for (String raw : text(config, file).lines().toList()) {
            number++;
            if (raw.length() > MAX_LINE) {
                throw config.bad(
                        "line " + number + " has more than " + MAX_LINE + " characters. Name a text file of options.");
            }
            // Files that were joined have a byte order mark in the middle.
            String line = trim(raw.replace("\ufeff", ""));
            if (line.isEmpty() || line.startsWith("#")) {
                continue;
            }
            String[] pair = unquote(line).split("=", 2);
            if (pair.length == 1) {
                throw new OptionException(line, file, number, "it has no '='. " + Keys.suggest(line));
            }
            Option option = new Option(unquote(trim(pair[0])), unquote(trim(pair[1])), file, number);
            checkValue(option, trim(pair[1]));
            options.add(option);
        }
        return options;
    }

    /** Refuses what would otherwise quietly become part of a path or a name. */
    private static void checkValue(Option option, String written) throws OptionException {
        if (written.contains("\ufffd")) {
            throw option.bad("the file is not in UTF-8. Save it in that encoding.");
        } else if (!written.equals(option.value())) {
            return;
        } else if (QUOTES.stream().anyMatch(pair -> written.startsWith(pair.substring(0, 1)))) {
            throw option.bad(
                    "its value does not end with the quote that it starts with. Close it, and put nothing after.");
        } else if (written.matches(".*\\h#.*")) {
            throw option.bad("a comment needs a line of its own. If the # is part of the value, put that in quotes.");
        } else if (written.endsWith(",") || written.matches("[^\\[/]*,\\h*[\\w.]+=.*")) {
            throw option.bad("commas do not separate here. Put one option on each line, or the value in quotes.");
        }
    }

    private static String text(Option config, Path file) throws OptionException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException e) {
            String cause = e instanceof NoSuchFileException
                    ? "there is no such file"
                    : e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
            throw config.bad("cannot read " + file.toAbsolutePath() + ": " + cause + ". Check the path.");
        }
        if (bytes.length > MAX_BYTES) {
            throw config.bad("the file is larger than 1 MiB. Name a text file of options.");
        }
        return new String(bytes, charset(bytes));
    }

    /** Windows tools write UTF-16, which shows in its byte order mark or in the zero half of the first character. */
    private static Charset charset(byte[] bytes) {
        if (bytes.length >= 2 && (bytes[0] == (byte) 0xff || bytes[1] == 0)) {
            return StandardCharsets.UTF_16LE;
        }
        return bytes.length >= 2 && (bytes[0] == (byte) 0xfe || bytes[0] == 0) ? StandardCharsets.UTF_16BE : UTF_8;
    }

    private static String trim(String text) {
        return text.replaceAll("^\\h+|\\h+$", "");
    }

    private static String unquote(String text) {
        for (String pair : QUOTES) {
            if (text.length() >= 2 && text.charAt(0) == pair.charAt(0) && text.endsWith(pair.substring(1))) {
                String inner = text.substring(1, text.length() - 1);
                // In "a"="b" the outer quotes are not a pair.
                return inner.replace("\"\"", "").contains(pair.substring(1)) ? text : inner.replace("\"\"", "\"");
            }
        }
        return text;
    }
}
