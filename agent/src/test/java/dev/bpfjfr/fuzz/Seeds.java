package dev.bpfjfr.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.protocol.messages.Control;
import dev.bpfjfr.protocol.messages.Replies;
import dev.bpfjfr.protocol.wire.StreamControl;
import dev.bpfjfr.protocol.wire.StreamReplies;
import dev.bpfjfr.protocol.wire.StreamTest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import net.fornwall.jelf.ElfFile;

/** Writes valid inputs for the fuzzer to start from: {@code Seeds CORPUS OBJECT...}. */
public final class Seeds {
    private Seeds() {}

    public static void main(String[] arguments) throws IOException {
        Path corpus = Path.of(arguments[0]);
        for (String object : List.of(arguments).subList(1, arguments.length)) {
            byte[] elf = Files.readAllBytes(Path.of(object));
            write(corpus, Target.OBJECT, elf);
            write(
                    corpus,
                    Target.BTF,
                    ElfFile.from(elf).firstSectionByName(".BTF").getData());
        }
        write(corpus, Target.FORMAT, """
                \tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
                \tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:1;
                \tfield:const void * at;\toffset:24;\tsize:8;\tsigned:0;
                \tfield:__data_loc char[] name;\toffset:32;\tsize:4;\tsigned:1;
                \tfield:__rel_loc u32[] list;\toffset:36;\tsize:4;\tsigned:0;
                \tfield:bool flag;\toffset:40;\tsize:1;\tsigned:0;
                """.getBytes(UTF_8));
        String options = "file=\"a, b\";strict=on;counter.c=cpu/event=0x3c,umask=0/u;load=a.o;maps.m.event[0,3-4]=c;"
                + "maps.m.value=0x1;var.v=[1,2];attach.p=kprobe:f+0x10;probe=ucall:libc:r*;threshold=1.5 ms;counters=c+cs";
        write(corpus, Target.OPTIONS, options.replace(';', ',').getBytes(UTF_8));
        write(corpus, Target.OPTIONS, options.replace(';', '\n').getBytes(UTF_8));
        write(corpus, Target.RECORDS, StreamTest.conversation());
        ByteArrayOutputStream requests = new ByteArrayOutputStream();
        Control control = new StreamControl(requests);
        control.snapshot(true);
        control.flush(1, true);
        control.enable(2, false, 3, true);
        write(corpus, Target.REQUESTS, requests.toByteArray());
        ByteArrayOutputStream replies = new ByteArrayOutputStream();
        Replies jvm = new StreamReplies(replies);
        jvm.accepted(true);
        jvm.warned("text", false);
        jvm.recording(ByteBuffer.allocate(3));
        jvm.finished();
        write(corpus, Target.REPLIES, replies.toByteArray());
    }

    private static void write(Path corpus, Target target, byte[] input) throws IOException {
        Path folder = Files.createDirectories(corpus.resolve(target.name().toLowerCase(Locale.ROOT)));
        Files.write(folder.resolve("seed" + Arrays.hashCode(input)), input);
    }
}
