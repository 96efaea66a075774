package org.ubipri.prisec.gateway.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import org.jspecify.annotations.Nullable;

/** Whose a file is, to pass on to the file that takes its place. Only POSIX systems have one. */
public record Ownership(@Nullable PosixFileAttributes attributes) {
    public static Ownership of(Path file) throws IOException {
        PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
        return new Ownership(view == null ? null : view.readAttributes());
    }

    /** What root makes would otherwise be closed to the gateway's own user. Nobody else can give a file away. */
    public void giveTo(Path file) throws IOException {
        if (attributes != null && System.getProperty("user.name").equals("root")) {
            PosixFileAttributeView view =
                    Files.getFileAttributeView(file, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
            view.setGroup(attributes.group());
            view.setOwner(attributes.owner());
        }
    }
}
