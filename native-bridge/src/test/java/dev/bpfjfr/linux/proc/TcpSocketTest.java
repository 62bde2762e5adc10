package dev.bpfjfr.linux.proc;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

class TcpSocketTest {
    @Test
    void aSocketOfIpv6ToAPeerOfIpv4HasThatAddress() throws Exception {
        TcpSocket socket = TcpSocket.parse(
                "   7: 0000000000000000FFFF00000100007F:C350 0000000000000000FFFF00000500000A:1538 02"
                        + " 00000001:00000000 01:00000064 0000000B  1000        0 4711 2 0000000000000000 100 0 0 10 5");

        assertThat(socket.remote()).isEqualTo(new InetSocketAddress("10.0.0.5", 5432));
        assertThat(socket.inode()).isEqualTo(4711);
        assertThat(socket.retransmits()).isEqualTo(11);
        assertThat(socket.state()).isEqualTo(TcpSocket.SYN_SENT);
    }
}
