package org.ubipri.prisec.keys.spi.store;

import java.util.List;

/** The groups and their members. Lists are in the order of their ids. */
public interface GroupRecords {
    boolean exists(String group);

    List<String> all();

    List<String> membersOf(String group);

    /** Asked for on most requests. */
    List<String> groupsOf(String user);

    /** Those that the members own. */
    List<String> devicesOf(String group);

    void add(String group);

    /** For one with no members. */
    void delete(String group);

    void addMember(String group, String user);

    void removeMember(String group, String user);
}
