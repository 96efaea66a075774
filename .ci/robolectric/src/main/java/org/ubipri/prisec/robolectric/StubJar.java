package org.ubipri.prisec.robolectric;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Writes a jar like the SDK's {@code android.jar}: classes with only their visible members, and no code. It takes the jar
 * to write, and Robolectric's build of Android. That has no {@code java.*} classes,
 * so they come from this JDK.
 */
public final class StubJar {
    private static final Pattern FROM_ANDROID = Pattern.compile(
            "(android|com/android/internal|dalvik|javax/xml|org/(json|w3c|xml|xmlpull))/.*\\.class|resources.arsc|AndroidManifest.xml");
    private static final Pattern FROM_JDK = Pattern.compile("javax?/.*\\.class");
    private static final List<String> JDK_MODULES = List.of("java.base", "java.logging", "java.sql");
    private static final int VISIBLE = Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED;

    private StubJar() {}

    public static void main(String[] args) throws IOException {
        try (ZipOutputStream jar =
                        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(Path.of(args[0]))));
                FileSystem android = FileSystems.newFileSystem(Path.of(args[1]))) {
            add(jar, android.getPath("/"), FROM_ANDROID);
            for (String module : JDK_MODULES) {
                add(jar, Path.of(URI.create("jrt:/" + module)), FROM_JDK);
            }
        }
    }

    private static void add(ZipOutputStream jar, Path root, Pattern wanted) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String name = root.relativize(file).toString();
                if (wanted.matcher(name).matches()) {
                    byte[] bytes = Files.readAllBytes(file);
                    jar.putNextEntry(new ZipEntry(name));
                    jar.write(name.endsWith(".class") ? stub(bytes) : bytes);
                }
            }
        }
    }

    private static byte[] stub(byte[] original) {
        ClassNode type = new ClassNode();
        new ClassReader(original).accept(type, ClassReader.SKIP_CODE);
        type.fields.removeIf(field -> (field.access & VISIBLE) == 0);
        type.methods.removeIf(method -> (method.access & VISIBLE) == 0);
        for (MethodNode method : type.methods) {
            if ((method.access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE)) == 0) {
                method.instructions.add(new InsnNode(Opcodes.ACONST_NULL));
                method.instructions.add(new InsnNode(Opcodes.ATHROW));
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return writer.toByteArray();
    }
}
