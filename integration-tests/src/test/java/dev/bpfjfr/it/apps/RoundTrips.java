package dev.bpfjfr.it.apps;

import java.util.concurrent.FutureTask;

/** Many quick round trips to another process, with a {@link LoggedPause} among them. Each one has an event. */
public final class RoundTrips {
    private RoundTrips() {}

    public static void main(String[] none) throws Exception {
        Process peer = new ProcessBuilder("sh", "-c", "while read -r line; do sleep 0.001; echo; done").start();
        ask(peer, 1);
        Request.handle("trips", "pipe", () -> {
            ask(peer, 400);
            FutureTask<?> pause = Planted.start("pause", () -> LoggedPause.main(none));
            while (!pause.isDone()) {
                ask(peer, 10);
            }
        });
        peer.destroy();
    }

    private static void ask(Process peer, int times) throws Exception {
        for (int i = 0; i < times; i++) {
            Planted trip = new Planted();
            trip.begin();
            peer.getOutputStream().write('\n');
            peer.getOutputStream().flush();
            peer.getInputStream().read();
            trip.commit();
        }
    }
}
