package org.ubipri.prisec.cli.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the libraries' public types to api/java.txt, a line for each thing that a program can have been written against. */
class JavaApiTest {
    private static final Path BASELINE = Path.of("../api/java.txt");
    private static final Path PRESENT = Path.of("target/java.txt");

    @Test
    void keepsEveryLineOfTheBaselineAndAddsNoneUnnoticed() throws IOException {
        List<String> present = new ClassFileImporter()
                        .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                        .importPackages("org.ubipri.prisec")
                        .stream()
                        .filter(ArchitectureTest::isForApplications)
                        .map(JavaClass::reflect)
                        .filter(type -> isVisible(type.getModifiers()))
                        .flatMap(JavaApiTest::linesOf)
                        .map(line -> line.replace("org.ubipri.prisec.", "").replace("java.lang.", ""))
                        .sorted()
                        .toList();
        Files.write(PRESENT, present);
        List<String> baseline = Files.readAllLines(BASELINE);

        assertThat(baseline.stream().filter(line -> !present.contains(line)))
                .as("released API that has gone or changed, which would break programs")
                .isEmpty();
        assertThat(present.stream().filter(line -> !baseline.contains(line)))
                .as("new API; if it is to be kept for ever, copy %s over %s", PRESENT, BASELINE)
                .isEmpty();
    }

    private static Stream<String> linesOf(Class<?> type) {
        Stream<String> supertypes = Stream.concat(
                        Stream.of(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                .filter(Objects::nonNull)
                .filter(supertype -> supertype != Object.class)
                .map(Type::getTypeName)
                .map(name -> "is a " + name);
        Stream<String> members = Stream.of(
                        type.getDeclaredConstructors(), type.getDeclaredMethods(), type.getDeclaredFields())
                .<Member>flatMap(Stream::of)
                .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
                .map(member ->
                        signatureOf(member).replace(type.getName() + ".", "").replace("synchronized ", ""));
        return Stream.of(Stream.of(Modifier.toString(type.getModifiers())), supertypes, members)
                .flatMap(lines -> lines)
                .map(line -> type.getName() + ": " + line);
    }

    private static String signatureOf(Member member) {
        if (member instanceof Field field) {
            return field.toGenericString();
        }
        return member instanceof Method method ? method.toGenericString() : ((Constructor<?>) member).toGenericString();
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }
}
