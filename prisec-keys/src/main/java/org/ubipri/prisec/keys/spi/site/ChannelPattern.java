package org.ubipri.prisec.keys.spi.site;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** A channel's topic: an MQTT filter in which one segment may be {@code {writer}} and one {@code {reader}}. */
public final class ChannelPattern {
    private static final String WRITER = "{writer}";
    private static final String READER = "{reader}";
    private static final String ANYONE = "+";
    private static final String AS_LONG_AS_AN_ID = String.format("%64s", "");

    private final String text;
    private final int writerSegment;
    private final int readerSegment;
    private final TopicFilter filter;

    private ChannelPattern(String text) {
        this.text = text;
        this.writerSegment = TopicFilter.split(text).indexOf(WRITER);
        this.readerSegment = TopicFilter.split(text).indexOf(READER);
        this.filter = fill(ANYONE, ANYONE);
    }

    public static ChannelPattern parse(String text) {
        List<String> segments = TopicFilter.parse(text).segments();
        for (String segment : segments) {
            boolean placeholder = segment.equals(WRITER) || segment.equals(READER);
            if (placeholder
                    ? segments.indexOf(segment) != segments.lastIndexOf(segment)
                    : segment.matches(".*[{}].*")) {
                throw new InvalidInputException(Text.quote(segment)
                        + " cannot be used; {writer} and {reader} may each stand once, as a whole segment");
            }
        }
        ChannelPattern pattern = new ChannelPattern(text);
        // Every scope must fit the wire, whoever writes and reads.
        pattern.fill(AS_LONG_AS_AN_ID, AS_LONG_AS_AN_ID);
        if (pattern.filter.overlaps(LinkTopics.ALL)) {
            throw new InvalidInputException(
                    Text.quote(text)
                            + " overlaps prisec/#, which carries the devices' links; begin it with a fixed segment such as home");
        }
        return pattern;
    }

    /** Every topic of the channel. */
    public TopicFilter filter() {
        return filter;
    }

    /** The topics that this device could write, or read, if its level allows. */
    public TopicFilter topicsOf(Role role, String device) {
        return role == Role.WRITER ? fill(device, ANYONE) : fill(ANYONE, device);
    }

    /** The topics of the key that {@code writer} gets for {@code topic}, which must be one of the channel's. */
    public TopicFilter scope(String writer, TopicFilter topic) {
        return fill(writer, addressee(topic).orElse(ANYONE));
    }

    public boolean isAddressed() {
        return readerSegment >= 0;
    }

    /** What stands for {@code {reader}} in one of the channel's topics or scopes. */
    public Optional<String> addressee(TopicFilter topic) {
        return isAddressed() ? Optional.of(topic.segments().get(readerSegment)) : Optional.empty();
    }

    /** The one device that can write the channel's topics under this filter, if the filter names it. */
    public Optional<String> onlyWriterUnder(TopicFilter topics) {
        List<String> segments = topics.segments();
        return writerSegment >= 0 && writerSegment < segments.size()
                ? Optional.of(segments.get(writerSegment)).filter(Ids::isValid)
                : Optional.empty();
    }

    private TopicFilter fill(String writer, String reader) {
        // The reader goes last: it comes from a topic, and could itself read "{writer}".
        return TopicFilter.parse(text.replace(WRITER, writer).replace(READER, reader));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ChannelPattern pattern && text.equals(pattern.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
