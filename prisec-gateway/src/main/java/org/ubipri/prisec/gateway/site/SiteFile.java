package org.ubipri.prisec.gateway.site;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.internal.Channel;
import org.ubipri.prisec.access.internal.Device;
import org.ubipri.prisec.access.internal.Environment;
import org.ubipri.prisec.access.internal.Presence;
import org.ubipri.prisec.internal.Fields;
import org.ubipri.prisec.selection.Policy;

/** What a file asks for. It has been checked against itself, but not yet against a gateway. */
final class SiteFile {
    private static final Pattern CELLS = Pattern.compile("[^:#%{\\[,;\t]*+[,;\t][^:]*+");

    /** Headings whose first is ignored, and so begin as a comment does. */
    private static final Pattern AFTER_A_HASH = Pattern.compile("(?i)#(?=.*[,;\t]id\\b)(?=.*[,;\t]profile\\b)[^:]*+");

    private static final int LINES_ABOVE_HEADINGS = 20;

    /** {@code where} is its place in the file, for errors. */
    record Entry<T>(String where, T value) {}

    final List<Entry<Environment>> environments = new ArrayList<>();
    final List<Entry<Device>> devices = new ArrayList<>();
    final List<Entry<Presence>> levels = new ArrayList<>();
    final List<Entry<Channel>> channels = new ArrayList<>();

    @Nullable
    Policy policy;

    /** Goes by the text, since a file's name and a request's type are often wrong. */
    static SiteFile parse(String text, Function<String, Fields> documents) {
        return isSheet(text) ? DeviceSheet.read(text) : SiteDocument.read(documents.apply(text));
    }

    int size() {
        return environments.size() + devices.size() + levels.size() + channels.size();
    }

    /** A sheet has its headings first, or else under a title. YAML and JSON have a colon or a brace in such lines. */
    private static boolean isSheet(String text) {
        List<String> top = text.lines()
                .filter(line -> !line.isBlank())
                .limit(LINES_ABOVE_HEADINGS)
                .toList();
        return top.stream().limit(1).anyMatch(CELLS.asMatchPredicate().or(AFTER_A_HASH.asMatchPredicate()))
                || top.stream()
                        .filter(CELLS.asMatchPredicate())
                        .anyMatch(line -> line.toLowerCase(Locale.ROOT).contains("profile"));
    }
}
