package org.ubipri.prisec.cli.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cli.testing.Program;

/** What the two jars start from. The manual's pages run a device's commands from the smaller one. */
class PackagingIT {
    @Test
    void theGatewayShipsWithTheVersionsThatItsTestsRanOn() throws IOException {
        String tested = Files.readString(Path.of("../prisec-gateway/target/libraries"));

        assertThat(librariesOf("prisec.jar")).containsAll(names(tested.split(File.pathSeparator)));
    }

    @Test
    void aDevicesCommandsHaveNoServerOnTheirClassPath() throws IOException {
        assertThat(librariesOf("prisec-client.jar"))
                .isNotEmpty()
                .allSatisfy(name -> assertThat(Path.of("target/lib", name)).exists())
                .noneMatch(name -> name.matches("(spring|tomcat|artemis|netty|h2|postgresql|flyway|nimbus|oauth2).*"));
    }

    @Test
    void theSmallerJarDoesNotOfferTheGatewaysCommands(@TempDir Path directory) throws Exception {
        String jar = Path.of("target/prisec-client.jar").toAbsolutePath().toString();
        try (Program program = new Program(directory, Map.of(), List.of(Program.PRISEC.get(0), "-jar", jar, "serve"))) {
            assertThat(program.exits(2).err()).contains("'serve'").doesNotContain("NoClassDefFoundError");
        }
    }

    private static List<String> librariesOf(String jar) throws IOException {
        try (JarFile file = new JarFile("target/" + jar)) {
            return names(file.getManifest()
                    .getMainAttributes()
                    .getValue("Class-Path")
                    .split(" "));
        }
    }

    private static List<String> names(String[] paths) {
        return Stream.of(paths)
                .map(path -> Path.of(path).getFileName().toString())
                .toList();
    }
}
