package org.ubipri.prisec.gateway;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ModuleBoundariesTest {
    private static final String ROOT = "org.ubipri.prisec";
    private static final String MQTT = ROOT + ".mqtt..";
    private static final String COAP = ROOT + ".coap..";
    private static final String GATEWAY = ROOT + ".gateway..";
    private static final String SERVING = ROOT + ".keys.internal.serving..";
    private static final String EMBEDDED = ROOT + ".keys";
    private static final String EXAMPLES = ROOT + ".examples..";
    private static final JavaClasses ALL = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(ROOT);

    @Test
    void coreKnowsNoTransportAndNoFramework() {
        classes()
                .that()
                .resideOutsideOfPackages(MQTT, COAP, GATEWAY, SERVING, EMBEDDED, EXAMPLES)
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(
                                ROOT + "..",
                                "java..",
                                "javax.crypto..",
                                "com.sun.management..",
                                "org.jspecify..",
                                "org.bouncycastle.crypto..",
                                "org.bouncycastle.util..",
                                "com.google.gson..")
                        .and(not(resideInAnyPackage(MQTT, COAP, GATEWAY))))
                .check(ALL);
    }

    @Test
    void eachTransportKnowsOnlyCoreAndItsOwnLibrary() {
        Map.of(MQTT, "org.eclipse.paho..", COAP, "org.eclipse.californium..")
                .forEach((transport, library) -> classes()
                        .that()
                        .resideInAPackage(transport)
                        .should()
                        .onlyDependOnClassesThat(resideInAnyPackage(
                                        transport,
                                        library,
                                        "java..",
                                        "javax..",
                                        "org.jspecify..",
                                        "org.bouncycastle.asn1..",
                                        "org.bouncycastle.util..")
                                .or(resideInAPackage(ROOT + "..").and(not(resideInAnyPackage(MQTT, COAP, GATEWAY)))))
                        .check(ALL));
    }

    @Test
    void transportsOnlyCarryBytes() {
        noClasses()
                .that()
                .resideInAnyPackage(MQTT, COAP, SERVING, ROOT + ".gateway.broker..", ROOT + ".gateway.coap..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(ROOT + ".suite.internal..", "org.bouncycastle.crypto..", "javax.crypto..")
                .check(ALL);
    }

    @Test
    void onlyTheBrokerPackageKnowsWhichBrokerIsEmbedded() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".gateway.broker..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.activemq..", "io.netty..")
                .check(ALL);
    }

    @Test
    void theGatewaysFeaturesFormNoCycle() {
        slices().matching(ROOT + ".gateway.(*)..").should().beFreeOfCycles().check(ALL);
    }

    @Test
    void theExamplesUseOnlyThePublicApi() {
        noClasses()
                .that()
                .resideInAPackage(EXAMPLES)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(ROOT + "..internal..")
                .check(ALL);
    }

    @Test
    void thePublicApiShowsNoInternalType() {
        assertThat(ALL.stream()
                        .filter(not(resideInAnyPackage(GATEWAY, "..internal..")))
                        .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC)))
                .isNotEmpty()
                .filteredOn(
                        member -> member.getAllInvolvedRawTypes().stream().anyMatch(resideInAPackage("..internal..")))
                .isEmpty();
    }
}
