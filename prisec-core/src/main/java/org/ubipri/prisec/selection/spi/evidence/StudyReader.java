package org.ubipri.prisec.selection.spi.evidence;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.ubipri.prisec.selection.internal.cost.Cost;
import org.ubipri.prisec.selection.internal.cost.Curve;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.spi.util.LinearFit;
import org.ubipri.prisec.suite.Suite;

/** Turns the figures of one study into costs of suites, and estimates those that it has only the parts of. */
record StudyReader(List<Figure> figures, double clockMhz) {
    private static final int BLOCK_BYTES = 16;

    Study read() {
        Map<Quantity, Map<Suite, Cost>> costs = new EnumMap<>(Quantity.class);
        for (Quantity quantity : Quantity.values()) {
            costs.put(quantity, costsIn(quantity));
        }
        return new Study(figures.get(0).source(), figures.get(0).implementation(), costs);
    }

    private Map<Suite, Cost> costsIn(Quantity quantity) {
        Map<String, List<Figure>> bySubject = new LinkedHashMap<>();
        for (Figure figure : figures) {
            if (figure.metric().quantity() == quantity) {
                String subject = String.join(" ", figure.cipher(), figure.keyBits(), figure.mode())
                        .trim();
                bySubject.computeIfAbsent(subject, unused -> new ArrayList<>()).add(figure);
            }
        }
        Map<Suite, Cost> costs = new EnumMap<>(Suite.class);
        for (List<Figure> subject : bySubject.values()) {
            Figure first = subject.get(0);
            CipherName cipher = CipherName.of(first.cipher());
            String standIn = !cipher.standsFor().isEmpty()
                    ? cipher.name()
                    : first.grade() == Grade.ESTIMATED ? "a simulation or a model" : "";
            cipher.suite(first.keyBits(), first.mode())
                    .ifPresent(suite -> costs.merge(
                            suite, new Cost(curve(subject), 0, first.locator(), standIn), StudyReader::measuredOne));
            if (first.mode().equals(Mode.BARE_BLOCK)
                    && subject.stream().anyMatch(figure -> figure.metric().isPerByte())) {
                Mode.ALL.forEach(mode -> estimate(subject, mode, quantity, costs));
            }
        }
        return costs;
    }

    private static Cost measuredOne(Cost earlier, Cost later) {
        return earlier.estimatedFrom().isEmpty() ? earlier : later;
    }

    private void estimate(List<Figure> bareCipher, Mode mode, Quantity quantity, Map<Suite, Cost> costs) {
        Figure first = bareCipher.get(0);
        Optional<Suite> suite = CipherName.of(first.cipher()).suite(first.keyBits(), mode.name());
        List<Figure> hash = figures.stream()
                .filter(figure ->
                        figure.cipher().equals(mode.hash()) && figure.metric().quantity() == quantity)
                .collect(Collectors.toList());
        if (suite.isPresent() && (mode.hash().isEmpty() || !hash.isEmpty())) {
            Curve curve = Curve.of(inMode(line(bareCipher), mode, line(hash)));
            String from = "the bare cipher and the work that " + mode + " adds";
            costs.merge(suite.get(), new Cost(curve, 0, first.locator(), from), StudyReader::measuredOne);
        }
    }

    private static LinearFit inMode(LinearFit cipher, Mode mode, LinearFit hash) {
        return new LinearFit(
                cipher.perByte() * mode.cipherPasses() + hash.perByte(),
                cipher.fixed() + cipher.perByte() * BLOCK_BYTES * mode.fixedBlocks() + hash.fixed());
    }

    private Curve curve(List<Figure> subject) {
        SortedMap<Integer, Double> points = new TreeMap<>();
        for (Figure figure : subject) {
            if (figure.metric().isPoint()) {
                points.put(Integer.valueOf(figure.bytes()), figure.cost(clockMhz));
            }
        }
        return points.isEmpty() ? Curve.of(line(subject)) : Curve.through(points);
    }

    /** The line whose coefficients these figures are. */
    LinearFit line(List<Figure> coefficients) {
        double perByte = 0;
        double fixed = 0;
        for (Figure figure : coefficients) {
            if (figure.metric().isPerByte()) {
                perByte = figure.cost(clockMhz);
            } else if (!figure.metric().isPoint()) {
                fixed = figure.cost(clockMhz);
            }
        }
        return new LinearFit(perByte, fixed);
    }
}
