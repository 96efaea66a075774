package org.ubipri.prisec.keys.spi.site;

import static org.ubipri.prisec.keys.spi.site.TopicPattern.PATH;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * A channel's topics: an MQTT filter in which one segment may be {@code {writer}}, one {@code {reader}} and one
 * {@code {path}}, less its exceptions. Clients know only filters, so a key's scope is a filter that lies wholly inside.
 */
public final class ChannelPattern {
    private static final String WRITER = "{writer}";
    private static final String READER = "{reader}";
    private static final String ANYONE = "+";
    private static final String AS_LONG_AS_AN_ID = String.format("%64s", "");

    private final String text;
    private final TopicPattern pattern;
    private final Set<String> except;
    private final List<TopicPattern> exceptions = new ArrayList<>();
    private final int writerSegment;
    private final int readerSegment;
    private final TopicSet all;

    private ChannelPattern(String text, Collection<String> except) {
        this.text = text;
        this.pattern = TopicPattern.parse(text);
        this.except = new LinkedHashSet<>(except);
        this.except.forEach(excepted -> exceptions.add(TopicPattern.parse(excepted)));
        this.writerSegment = TopicFilter.split(text).indexOf(WRITER);
        this.readerSegment = TopicFilter.split(text).indexOf(READER);
        this.all = fill(ANYONE, ANYONE);
    }

    /** Reads the fields {@code topic} and {@code except} of a channel's document. */
    public static ChannelPattern read(Fields fields) {
        ChannelPattern whole = fields.parsed("topic", ChannelPattern::parse);
        return fields.has("except")
                ? new ChannelPattern(whole.text, fields.list("except", whole::checkException))
                : whole;
    }

    public static ChannelPattern parse(String text) {
        List<String> segments = TopicFilter.parse(text).segments();
        checkPlaceholders(
                segments,
                List.of(WRITER, READER, PATH),
                "{writer}, {reader} and {path} may each stand once, as a whole segment");
        int path = segments.indexOf(PATH);
        if (path >= 0 && path < Math.max(segments.indexOf(WRITER), segments.indexOf(READER))) {
            throw new InvalidInputException(Text.quote(text) + " has {writer} or {reader} after {path}; put it before");
        }
        ChannelPattern pattern = new ChannelPattern(text, List.of());
        // Every scope must fit the wire, whoever writes and reads.
        pattern.fill(AS_LONG_AS_AN_ID, AS_LONG_AS_AN_ID);
        if (pattern.all.overlaps(LinkTopics.ALL)) {
            throw new InvalidInputException(
                    Text.quote(text)
                            + " overlaps prisec/#, which carries the devices' links; begin it with a fixed segment such as home");
        }
        return pattern;
    }

    private static void checkPlaceholders(List<String> segments, List<String> allowed, String rule) {
        for (String segment : segments) {
            if (allowed.contains(segment)
                    ? segments.indexOf(segment) != segments.lastIndexOf(segment)
                    : segment.matches(".*[{}].*")) {
                throw new InvalidInputException(Text.quote(segment) + " cannot be used; " + rule);
            }
        }
    }

    /** A misspelt exception would leave its topics in the channel. */
    private String checkException(String excepted) {
        checkPlaceholders(
                TopicFilter.parse(excepted).segments(),
                List.of(PATH),
                "an exception may have {path} once, as a whole segment, and + in place of {writer} or {reader}");
        if (!all.overlaps(new TopicSet(TopicPattern.parse(excepted), List.of()))) {
            throw new InvalidInputException(Text.quote(excepted) + " has no topic of " + Text.quote(text)
                    + "; write it in full, from its first segment, or remove it");
        }
        if (!new ChannelPattern(text, List.of(excepted)).all.overlaps(all)) {
            throw new InvalidInputException(
                    Text.quote(excepted) + " leaves no topic of " + Text.quote(text) + "; narrow it");
        }
        return excepted;
    }

    /** With the exceptions of {@code other} too, if the two differ in nothing else. */
    public ChannelPattern withExceptionsOf(ChannelPattern other) {
        List<String> both = new ArrayList<>(except);
        both.addAll(other.except);
        return text.equals(other.text) ? new ChannelPattern(text, both) : this;
    }

    /** Every topic of the channel. */
    public TopicSet all() {
        return all;
    }

    /** The topics that this device could write, or read, if its level allows. */
    public TopicSet allOf(Role role, String device) {
        return role == Role.WRITER ? fill(device, ANYONE) : fill(ANYONE, device);
    }

    /** A filter around {@link #allOf}. It may have topics of other channels too. */
    public TopicFilter topicsOf(Role role, String device) {
        return allOf(role, device).filter();
    }

    /** Whether a segment names the device that has this role. */
    public boolean names(Role role) {
        return (role == Role.WRITER ? writerSegment : readerSegment) >= 0;
    }

    /**
     * The topics of the key that {@code writer} gets for {@code topic}, which must be one of the channel's. A filter in
     * place of the topic stands for any of its topics, and the result then serves only to predict a key's suite and proof.
     */
    public TopicFilter scope(String writer, TopicFilter topic) {
        TopicSet shared = fill(writer, addressee(topic).orElse(ANYONE));
        return shared.isFilter() ? shared.filter() : shared.scopeAround(topic);
    }

    public boolean isAddressed() {
        return names(Role.READER);
    }

    /** What stands for {@code {reader}} in one of the channel's topics or scopes. */
    public Optional<String> addressee(TopicFilter topic) {
        return isAddressed() ? Optional.of(topic.segments().get(readerSegment)) : Optional.empty();
    }

    /** What stands for {@code {writer}} and {@code {reader}} in one of the channel's topics. */
    public Stream<String> devicesNamedIn(String topic) {
        return IntStream.of(writerSegment, readerSegment)
                .filter(segment -> segment >= 0)
                .mapToObj(TopicFilter.split(topic)::get);
    }

    /** The one device that can write the channel's topics under this filter, if the filter names it. */
    public Optional<String> onlyWriterUnder(TopicFilter topics) {
        List<String> segments = topics.segments();
        return writerSegment >= 0 && writerSegment < segments.size()
                ? Optional.of(segments.get(writerSegment)).filter(Ids::isValid)
                : Optional.empty();
    }

    /** The fields that {@link #read} reads. */
    public Map<String, Object> toDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("topic", text);
        if (!except.isEmpty()) {
            document.put("except", List.copyOf(except));
        }
        return document;
    }

    private TopicSet fill(String writer, String reader) {
        TopicPattern filled = writerSegment < 0 ? pattern : pattern.with(writerSegment, writer);
        return new TopicSet(readerSegment < 0 ? filled : filled.with(readerSegment, reader), exceptions);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ChannelPattern that && text.equals(that.text) && except.equals(that.except);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    /** Without the exceptions. */
    @Override
    public String toString() {
        return text;
    }
}
