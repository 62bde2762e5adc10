package dev.bpfjfr.agent.jvm.requests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestNameTest {
    private static RequestName of(String path) {
        return new RequestName().append("GET").beginPath().append(path);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /                                                | /
            /orders/7/                                       | /orders/{id}/
            /orders/ORD-20417/lines/3                        | /orders/{id}/lines/{id}
            /files/123e4567-e89b-12d3-a456-426614174000      | /files/{id}
            /commits/deadbeefdeadbeef                        | /commits/{id}
            /reset/Zm9vYmFy7mF6cXV4eHh4                      | /reset/{id}
            /reset/ZmGvYmFyAmFQcXVxeHhL/getOrderByCustomerId | /reset/{id}/getOrderByCustomerId
            /users/ann@example.com/a/bob%40example.com       | /users/{id}/a/{id}
            /api/v2/oauth2/feed/internationalisation         | /api/v2/oauth2/feed/internationalisation
            /cart;jsessionid=secret/items;a=b                | /cart/items
            /orders/7?token=secret/more                      | /orders/{id}
            /page#secret                                     | /page
            """)
    void idsAreFoldedAndParametersDropped(String path, String folded) {
        RequestName name = of(path);

        assertThat(name.peek()).isEqualTo("GET " + folded);
        assertThat(name.finish()).hasToString("GET " + folded);
    }

    @Test
    void aNameIsBounded() {
        assertThat(of("/words".repeat(5000)).finish().length()).isEqualTo(RequestName.MAX_LENGTH);
        assertThat(of("/" + "7".repeat(5000) + "/x").finish()).hasToString("GET /{id}/x");
    }

    @Test
    void aRouteReplacesThePathAndIsNotFolded() {
        RequestName name = of("/shop/2024/ann");
        name.setRoute("/shop", "/2024/{user}");

        assertThat(name.finish()).hasToString("GET /shop/2024/{user}");
    }

    @Test
    void missesLeaveRoomForPathsAndThoseForRoutes() {
        RequestCounts counts = new RequestCounts();
        List<String> words = IntStream.range(0, 400)
                .mapToObj(i -> "" + (char) ('g' + i / 20) + (char) ('g' + i % 20))
                .toList();

        assertThat(words.stream()
                        .map(word -> counts.named(of("/miss/" + word), 401).name)
                        .distinct())
                .hasSize(101);
        assertThat(words.stream()
                        .map(word -> counts.named(of("/page/" + word), 200).name)
                        .distinct())
                .hasSize(101);
        RequestName routed = of("/x");
        routed.setRoute("", "/{page}");
        assertThat(counts.named(routed, 200).name).isEqualTo("GET /{page}");
    }

    @Test
    void unusedNamesMakeRoomAndLoseNoCount() {
        RequestCounts counts = new RequestCounts();
        RequestCounts.Named kept = counts.named(of("/kept"), 200);
        RequestCounts.Named late = counts.named(of("/late"), 200);
        IntStream.range(0, 400)
                .forEach(i -> counts.named(of("/" + (char) ('g' + i / 20) + (char) ('g' + i % 20)), 200));
        kept.count(1000);
        assertThat(counts.named(of("/new"), 200).name).isEqualTo("other");

        counts.expire();
        late.count(1000);

        assertThat(counts.named(of("/new"), 200).name).isEqualTo("GET /new");
        assertThat(counts.named(of("/kept"), 200)).isSameAs(kept);
        assertThat(counts.used()).containsExactlyInAnyOrder(kept, late);
    }

    @ParameterizedTest
    @CsvSource({
        "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01, 4bf92f3577b34da6a3ce929d0e0e4736",
        "01-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01-later, 4bf92f3577b34da6a3ce929d0e0e4736",
        "00-00000000000000000000000000000000-00f067aa0ba902b7-01,",
        "ff-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01,",
        "00-4bf92f35-00f067aa0ba902b7-01,",
        ","
    })
    void onlyAValidTraceparentHasATraceId(String header, String id) {
        assertThat(Requests.traceIdIn(header)).isEqualTo(id);
    }
}
