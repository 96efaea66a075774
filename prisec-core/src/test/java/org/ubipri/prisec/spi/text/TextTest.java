package org.ubipri.prisec.spi.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.Charset;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.InvalidInputException;

class TextTest {
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void decodesByTheByteOrderMarkAndLeavesItOut(Charset charset) {
        for (String text : new String[] {"", "a", "🔒", "küche 🔒\r\n".repeat(5000)}) {
            assertThat(Text.decode(("\uFEFF" + text).getBytes(charset))).isEqualTo(text);
            assertThat(Text.decode(text.getBytes(UTF_8))).isEqualTo(text);
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "Latin-1, 610afc62, 2",
        "UTF-8 that is cut short, 610d0a0dc3, 3",
        "UTF-16 that is cut short, fffe0a0061, 2",
        "half a surrogate pair, fffe00d86100, 1",
        "UTF-16 without a mark, 61000a00, 1",
        "UTF-32, fffe000061000000, 1"
    })
    void namesTheFirstLineThatIsNotText(String name, String hex, int line) {
        assertThatThrownBy(() -> Text.decode(HexFormat.of().parseHex(hex)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith("line " + line + " is not UTF-8 text; save");
    }

    @Test
    void countsTheLinesOfALargeFile() {
        byte[] file = ("küche\n".repeat(20_000) + "?").getBytes(UTF_8);
        file[file.length - 1] = (byte) 0xff;

        assertThatThrownBy(() -> Text.decode(file)).hasMessageStartingWith("line 20001 ");
    }
}
