package org.ubipri.prisec.mqtt.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.BrokerCapabilities;
import org.ubipri.prisec.spi.protocol.Envelope;

/** Whatever a broker sends is read, or ends the connection with the exceptions that {@code Connection} expects. */
class PacketFuzzTest {
    private static final BrokerAddress UNUSED = new BrokerAddress("broker.invalid", 1, false);

    static Stream<byte[]> brokerPackets() {
        return Stream.of(
                        "20020100",
                        "2016000013210001130005270000ffff29011f0002" + "6f6b",
                        "3208000161000178797a",
                        "331b0001610001" + "14" + "0101" + "0200000009" + "0b01" + "230001" + "26000161000162" + "0078",
                        "4003000187",
                        "90080001041f00016101",
                        "30ffffff7f",
                        "200600000316a4a4",
                        "20060000ffffff7f",
                        "2006000003210000")
                .map(HexFormat.of()::parseHex);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void brokerPackets(byte[] stream) {
        for (boolean mqtt5 : new boolean[] {false, true}) {
            try {
                Packet packet = read(stream);
                if (packet.type() == Packet.CONNACK) {
                    checkTerms(packet.rest(), mqtt5);
                } else {
                    checkFields(packet, mqtt5);
                }
            } catch (IOException ended) {
                // The connection ends, and another is opened.
            }
        }
    }

    @Test
    void aMessageBeyondTheLimitIsPassedOverAndTheNextIsRead() throws IOException {
        int length = 20 << 20;
        ByteBuffer stream =
                ByteBuffer.allocate(5 + length + 2).put(HexFormat.of().parseHex("308080800a000161"));
        stream.put(5 + length, (byte) (Packet.PINGRESP << 4));
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(stream.array()));

        Packet large = Packet.read(in.readUnsignedByte(), in);

        assertThat(large.nextString()).isEqualTo("a");
        assertThat(large.rest().length).isEqualTo(Envelope.MAX_BYTES + 1);
        assertThat(Packet.read(in.readUnsignedByte(), in).type()).isEqualTo(Packet.PINGRESP);
    }

    @Test
    void readsTheTermsOfAnMqtt5Broker() throws IOException {
        String properties = "12000161" + "21ffff" + "130005" + "27ffffffff" + "2900" + "2401";

        assertThat(Mqtt5Codec.create().readConnack(HexFormat.of().parseHex("010013" + properties), 30))
                .isEqualTo(new BrokerCapabilities(true, 5, 65_535, 0xffff_ffffL, 1, true, true, true, false, null));
    }

    private static void checkTerms(byte[] connack, boolean mqtt5) throws IOException {
        if (connack.length >= 2) {
            BrokerCapabilities terms = PacketCodecs.of(UNUSED.speaking(mqtt5)).readConnack(connack, 30);
            assertThat(terms.keepAliveSeconds()).isPositive();
            assertThat(terms.receiveMaximum()).isPositive();
            assertThat(terms.largestPacket()).isPositive();
        }
    }

    private static void checkFields(Packet packet, boolean mqtt5) throws IOException {
        String topic;
        try {
            topic = packet.type() == Packet.PUBLISH ? packet.nextString() : "";
            if (packet.type() != Packet.PUBLISH || packet.qos() > 0) {
                packet.nextShort();
            }
            if (mqtt5) {
                packet.skipProperties();
            }
        } catch (BufferUnderflowException cutShort) {
            return;
        }
        byte[] payload = packet.rest();
        PacketCodec.Encoded written = Mqtt3Codec.create().publish(7, topic, payload, packet.retained());
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        stream.writeBytes(written.head());
        stream.writeBytes(written.payload());
        Packet again = read(stream.toByteArray());
        assertThat(List.of(again.nextString(), again.nextShort(), again.retained()))
                .containsExactly(topic, 7, packet.retained());
        assertThat(again.rest()).isEqualTo(payload);
    }

    private static Packet read(byte[] stream) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(stream));
        return Packet.read(in.readUnsignedByte(), in);
    }
}
