package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.bpfjfr.it.apps.AwaitPrograms;
import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Libraries;
import dev.bpfjfr.it.support.Listings;
import dev.bpfjfr.it.support.Page;
import dev.bpfjfr.it.support.Plugin;
import dev.bpfjfr.linux.PidNamespace;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A network plugin's programs, which are older than the JVM and are attached without links. */
class NetworkProgramsIT {
    private static final String OPTIONS = "wait=on,stalls=off";
    private static final int XDP = 37;
    private static final int TCX_EGRESS = 47;

    @TempDir
    Path directory;

    private Plugin plugin;

    @BeforeEach
    void attachToClsact() throws Exception {
        plugin = new Plugin(directory);
        plugin.run("""
                ip link add near type veth peer name far
                tc qdisc add dev near clsact
                tc filter add dev near ingress bpf da pinned bpffs/on_clsact
                tc filter add dev near egress bpf da pinned bpffs/on_clsact
                """);
    }

    @AfterEach
    void removePlugin() {
        plugin.close();
    }

    /** A dump waits only a moment for the searches, and what they find later is in the next. */
    private static Listings dumpUntil(Jvm jvm, Child app, Predicate<Listings> found) throws Exception {
        AtomicReference<Listings> listings = new AtomicReference<>();
        Child.await(() -> {
            listings.set(new Listings(jvm.dump(app)));
            return found.test(listings.get());
        });
        return listings.get();
    }

    /** A process that holds the link of {@code xdp_by_link}, and not the program. */
    private Child startLinker(String name) throws Exception {
        Child linker = plugin.start("ln -s %s '%s'; exec './%2$s' bpffs/xdp_by_link %d far bpffs/link"
                .formatted(Built.ATTACHER, name, XDP));
        linker.awaitLine("linked");
        return linker;
    }

    private void attachInEveryOtherWay() throws Exception {
        plugin.run("""
                tc qdisc add dev far root handle 1: htb
                tc class add dev far parent 1: classid 1:a htb rate 1mbit
                tc filter add dev far parent 1: bpf da pinned bpffs/on_class
                tc filter add dev far parent 1:a bpf da pinned bpffs/on_class
                ip link set near xdpdrv pinned bpffs/on_xdp
                ip link set lo xdpgeneric pinned bpffs/on_xdp
                %1$s bpffs/on_tcx %2$d near
                bpftool prog attach pinned bpffs/on_flows flow_dissector
                for i in $(seq 20); do
                    echo "link add a$i type veth peer name b$i" >&3
                    for end in a$i b$i; do
                        echo "qdisc add dev $end ingress"
                        echo "filter add dev $end ingress bpf da pinned bpffs/on_many"
                    done
                done 3>ip.batch >tc.batch
                ip -batch ip.batch
                tc -batch tc.batch
                """.formatted(Built.ATTACHER, TCX_EGRESS));
    }

    @Tag("smoke")
    @Test
    void eachWayOfAttachingIsListedOnceAndFollowed() throws Exception {
        attachInEveryOtherWay();
        int clsact = plugin.id("on_clsact");
        int idle = plugin.id("idle_tc");
        int linked = plugin.id("xdp_by_link");
        // Within the default budget, another test's storm of loads could hide the load below.
        Jvm jvm = new Jvm(Jdk.V17, directory).under(plugin.wrapper()).recording(OPTIONS + ",programs=complete");
        try (Child linker = startLinker("linker");
                Child app = jvm.start("pause")) {
            app.awaitLine("paused");
            Listings first = dumpUntil(
                    jvm,
                    app,
                    now -> now.attachments(idle) != null
                            && now.list(linked, "holders") != null
                            && now.list(linked, "pins") != null);

            assertThat(first.attachments(idle)).isEmpty();
            assertThat(first.attachments(clsact)).containsExactly("tc_ingress|near", "tc_egress|near");
            assertThat(first.attachments(plugin.id("on_class")))
                    .containsExactly("tc|far parent 1:", "tc|far parent 1:a");
            assertThat(first.attachments(plugin.id("on_xdp")))
                    .containsExactlyInAnyOrder("xdpgeneric|lo", "xdpdrv|near");
            assertThat(first.attachments(plugin.id("on_tcx"))).containsExactly("tcx_egress|near");
            assertThat(first.attachments(plugin.id("on_flows")))
                    .containsExactly("flow_dissector|netns " + plugin.networkNamespace());
            assertThat(first.attachments(linked)).singleElement().asString().startsWith("xdp|ifindex ");
            int many = plugin.id("on_many");
            assertThat(first.attachments(many)).hasSize(32).allMatch(at -> at.matches("tc_ingress\\|[ab]\\d+"));
            assertThat(first.last(many).getInt("omittedAttachments")).isEqualTo(8);
            assertThat(first.list(linked, "holders")).containsExactly("linker|" + linker.pid() + "|-");
            assertThat(first.list(linked, "pins"))
                    .containsExactlyInAnyOrder(directory + "/bpffs/xdp_by_link", directory + "/bpffs/link");
            assertThat(first.list(idle, "holders")).isNull();
            assertThat(new Commands(directory)
                            .run("programs", first.recorded().file())
                            .quietOutput())
                    .containsPattern("(?m)^ *" + many + " .* (tc_ingress:\\w+,? ){3}and 37 more ");

            plugin.run("""
                    tc filter del dev near egress
                    mkdir bpffs/later
                    bpftool prog loadall %s bpffs/later
                    tc filter add dev near egress bpf da pinned bpffs/later/on_clsact
                    """.formatted(Built.object("plugin")));
            linker.finish().quietOutput();
            int later = plugin.id("later/on_clsact");
            Listings second = dumpUntil(
                    jvm,
                    app,
                    now -> List.of("tc_egress|near").equals(now.attachments(later))
                            && now.list(linked, "holders") == null);

            assertThat(second.attachments(clsact)).containsExactly("tc_ingress|near");
            assertThat(second.list(later, "pins")).as("its load was seen").isNull();
            app.finish().quietOutput();
        }
    }

    @Test
    void attachSeesBothEndsOfAContainersVethPair() throws Exception {
        int clsact = plugin.id("on_clsact");
        int linked = plugin.id("xdp_by_link");
        int xdp = plugin.id("on_xdp");
        Jvm jvm = new Jvm(Jdk.V25, directory)
                .under(plugin.wrapper())
                .under("unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc")
                .under("sh", "-ec", "ip link set lo xdpgeneric pinned bpffs/on_xdp; exec \"$@\"", "sh")
                .flags("-XX:+EnableDynamicAgentLoading");
        try (Child linker = startLinker("linker");
                Child container = jvm.main(AwaitPrograms.class)
                        .start("pause", xdp + ":attachments", linked + ":holders", linked + ":pins")) {
            container.awaitLine("paused");
            long pid = ProcessHandle.of(container.pid())
                    .orElseThrow()
                    .children()
                    .findFirst()
                    .orElseThrow()
                    .pid();
            try (Child attach = Attach.start(directory, pid, "stalls=off,file=recording.jfr", plugin.wrapper())) {
                container.finish().quietOutput();
                attach.finish().quietOutput();
            }

            Listings listings = new Listings(jvm.recorded());
            String outside = "near (netns " + plugin.networkNamespace() + ")";
            assertThat(listings.attachments(xdp)).containsExactly("xdpgeneric|lo");
            assertThat(listings.attachments(clsact)).containsExactly("tc_ingress|" + outside, "tc_egress|" + outside);
            assertThat(listings.list(linked, "holders"))
                    .as("it has no pid in the JVM's namespace")
                    .containsExactly("linker|-|" + (PidNamespace.isInitial() ? linker.pid() : "-"));
        }
    }

    @Test
    void whatCannotBeAskedIsAbsentAndNotEmpty() throws Exception {
        int clsact = plugin.id("on_clsact");
        Jvm jvm = Libraries.withoutLibbpf(directory)
                .under(plugin.wrapper()[0], plugin.wrapper()[1], "--net")
                .recording(OPTIONS);
        try (Child app = jvm.start("pause")) {
            app.awaitLine("paused");
            Listings listings = dumpUntil(jvm, app, now -> now.attachments(clsact) != null);
            app.finish().quietOutput();

            assertThat(listings.attachments(clsact)).containsExactly("tc_ingress|near", "tc_egress|near");
            assertThat(listings.attachments(plugin.id("idle_tc")))
                    .as("it may be on tcx")
                    .isNull();
        }
    }

    @Test
    void namesStayText() throws Exception {
        String hostile = "<b>\033[2J";
        plugin.run("ip link set near name '%1$s'; mv bpffs/on_clsact 'bpffs/%1$s\nx'".formatted(hostile));
        int clsact = plugin.id("'" + hostile + "\nx'");
        int linked = plugin.id("xdp_by_link");
        Jvm jvm = new Jvm(Jdk.V17, directory).under(plugin.wrapper()).recording(OPTIONS);
        try (Child linker = startLinker(hostile);
                Child app = jvm.start("pause")) {
            app.awaitLine("paused");
            Path file = dumpUntil(
                            jvm,
                            app,
                            now -> now.attachments(clsact) != null
                                    && now.list(clsact, "pins") != null
                                    && now.list(linked, "holders") != null)
                    .recorded()
                    .file();
            app.finish().quietOutput();

            Commands commands = new Commands(directory);
            String holder = "?[2J (pid " + linker.pid() + ")";
            assertThat(commands.run("programs", file).quietOutput())
                    .contains("tc_ingress:<b>?[2J", "<b>" + holder, "/bpffs/<b>?[2J?x")
                    .doesNotContain("\033");
            JsonObject program = Commands.objects(commands.json("programs", file), "programs").stream()
                    .filter(each -> each.get("id").getAsInt() == clsact)
                    .findFirst()
                    .orElseThrow();
            assertThat(program.get("pins").getAsString()).isEqualTo(directory + "/bpffs/" + hostile + "\nx");
            assertThat(program.get("holders").isJsonNull()).isTrue();
            assertThat(Page.dom(directory, file))
                    .contains("tc_ingress:&lt;b&gt;?[2J", "&lt;b&gt;" + holder, "/bpffs/&lt;b&gt;?[2J?x")
                    .doesNotContain("<b>");
        }
    }
}
