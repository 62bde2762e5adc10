package dev.bpfjfr.jfr;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Numbers;
import dev.bpfjfr.protocol.layout.Shape;
import dev.bpfjfr.protocol.layout.TextReader;
import dev.bpfjfr.protocol.layout.Unit;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.MemoryAddress;
import jdk.jfr.Name;
import jdk.jfr.Threshold;
import jdk.jfr.Timespan;
import jdk.jfr.Timestamp;
import jdk.jfr.Unsigned;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Generates the {@link RelayedEvent} subclass for a layout. */
final class EventClassWriter {
    private static final AtomicInteger GENERATED = new AtomicInteger();
    private static final String BASE = Type.getInternalName(RelayedEvent.class);
    private static final String VALUES = Type.getInternalName(FieldValues.class);
    private static final String CLOCK = Type.getInternalName(TickClock.class);
    private static final String RECORD = "Ljava/nio/ByteBuffer;II";

    private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    private final String self = BASE + "$" + GENERATED.incrementAndGet();

    private EventClassWriter() {}

    static RelayedEvent generate(Layout layout, Class<? extends RelayedEvent> parent, Class<?>... interfaces) {
        String[] implemented =
                Arrays.stream(interfaces).map(Type::getInternalName).toArray(String[]::new);
        byte[] bytes = new EventClassWriter().write(layout, Type.getInternalName(parent), implemented);
        try {
            return MethodHandles.lookup()
                    .defineClass(bytes)
                    .asSubclass(RelayedEvent.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot define the event class of " + layout.name(), e);
        }
    }

    private byte[] write(Layout layout, String parent, String[] interfaces) {
        writer.visit(
                Opcodes.V17,
                Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL | Opcodes.ACC_SUPER,
                self,
                null,
                parent,
                interfaces);
        describe(writer::visitAnnotation, layout.name(), layout.label(), layout.description());
        AnnotationVisitor category = writer.visitAnnotation(Type.getDescriptor(Category.class), true);
        AnnotationVisitor path = category.visitArray("value");
        layout.category().forEach(part -> path.visit(null, part));
        path.visitEnd();
        category.visitEnd();
        if (layout.threshold() != Layout.NO_THRESHOLD) {
            annotate(writer::visitAnnotation, Threshold.class, layout.threshold() + " ns");
        }

        method("<init>", "()V", Opcodes.RETURN, code -> {
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitMethodInsn(Opcodes.INVOKESPECIAL, parent, "<init>", "()V", false);
        });
        method("another", "()L" + BASE + ";", Opcodes.ARETURN, code -> {
            code.visitTypeInsn(Opcodes.NEW, self);
            code.visitInsn(Opcodes.DUP);
            code.visitMethodInsn(Opcodes.INVOKESPECIAL, self, "<init>", "()V", false);
        });
        timeMethods();
        method(
                "read",
                "(" + RECORD + Type.getDescriptor(TextReader[].class) + "L" + CLOCK + ";)V",
                Opcodes.RETURN,
                code -> {
                    for (int i = 0; i < layout.fields().size(); i++) {
                        Field field = layout.fields().get(i);
                        declare(i, field);
                        // In an event that belongs to a thread, time spans are taken to be parts of its duration, and
                        // are scaled like it. See TickClock.scaleToDeclaredRate.
                        assign(code, i, field, layout.ofThread() && field.unit() == Unit.NANOSECONDS);
                    }
                });
        writer.visitEnd();
        return writer.toByteArray();
    }

    /**
     * Generates the methods that access {@code startTime} and {@code duration}. JFR adds those fields when it loads the
     * class, and declaring them here would break that.
     */
    private void timeMethods() {
        method("setTicks", "(JJ)V", Opcodes.RETURN, code -> {
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitVarInsn(Opcodes.LLOAD, 1);
            code.visitFieldInsn(Opcodes.PUTFIELD, self, "startTime", "J");
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitVarInsn(Opcodes.LLOAD, 3);
            code.visitFieldInsn(Opcodes.PUTFIELD, self, "duration", "J");
        });
        method("ticksNow", "()J", Opcodes.LRETURN, code -> {
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, self, "begin", "()V", false);
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitFieldInsn(Opcodes.GETFIELD, self, "startTime", "J");
        });
    }

    // The Java fields are named by index, so that a record's member cannot collide with a field that JFR adds.
    private void declare(int index, Field field) {
        FieldType type = FieldType.of(field.shape());
        FieldVisitor declared = writer.visitField(0, "field" + index, type.descriptor, null, null);
        Annotated target = declared::visitAnnotation;
        describe(target, field.name(), field.label(), field.description());
        switch (field.unit()) {
            case BYTES -> annotate(target, DataAmount.class, DataAmount.BYTES);
            case NANOSECONDS -> annotate(target, Timespan.class, Timespan.NANOSECONDS);
            case EPOCH_MILLISECONDS -> annotate(target, Timestamp.class, Timestamp.MILLISECONDS_SINCE_EPOCH);
            case ADDRESS -> annotate(target, MemoryAddress.class, null);
            case NONE -> {
                if (field.shape().equals(Shape.U64)) {
                    annotate(target, Unsigned.class, null);
                }
            }
        }
        declared.visitEnd();
    }

    private void assign(MethodVisitor code, int index, Field field, boolean partOfDuration) {
        FieldType type = FieldType.of(field.shape());
        code.visitVarInsn(Opcodes.ALOAD, 0);
        if (type == FieldType.STRING) {
            code.visitVarInsn(Opcodes.ALOAD, 4);
            code.visitLdcInsn(index);
            code.visitInsn(Opcodes.AALOAD);
            loadRecord(code);
            String descriptor = "(" + RECORD + ")" + type.descriptor;
            code.visitMethodInsn(
                    Opcodes.INVOKEVIRTUAL, Type.getInternalName(TextReader.class), "read", descriptor, false);
        } else if (partOfDuration && type == FieldType.LONG) {
            code.visitVarInsn(Opcodes.ALOAD, 5);
            readNumber(code, field);
            code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, CLOCK, "scaleToDeclaredRate", "(J)J", false);
        } else {
            readNumber(code, field);
        }
        code.visitFieldInsn(Opcodes.PUTFIELD, self, "field" + index, type.descriptor);
    }

    private static void readNumber(MethodVisitor code, Field field) {
        FieldType type = FieldType.of(field.shape());
        boolean signed = field.shape() instanceof Shape.Int integer && integer.signed();
        loadRecord(code);
        code.visitLdcInsn(field.bitOffset());
        code.visitLdcInsn(field.shape().bits());
        if (type == FieldType.DOUBLE) {
            code.visitMethodInsn(Opcodes.INVOKESTATIC, VALUES, "readReal", "(" + RECORD + "II)D", false);
            return;
        }
        code.visitInsn(signed ? Opcodes.ICONST_1 : Opcodes.ICONST_0);
        code.visitMethodInsn(
                Opcodes.INVOKESTATIC, Type.getInternalName(Numbers.class), "read", "(" + RECORD + "IIZ)J", false);
        if (type != FieldType.LONG) {
            String narrowing = type == FieldType.INT ? "asInt" : "asBoolean";
            code.visitMethodInsn(Opcodes.INVOKESTATIC, VALUES, narrowing, "(J)" + type.descriptor, false);
        }
    }

    private static void loadRecord(MethodVisitor code) {
        code.visitVarInsn(Opcodes.ALOAD, 1);
        code.visitVarInsn(Opcodes.ILOAD, 2);
        code.visitVarInsn(Opcodes.ILOAD, 3);
    }

    private void method(String name, String descriptor, int returnOpcode, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(Opcodes.ACC_PUBLIC, name, descriptor, null, null);
        code.visitCode();
        body.accept(code);
        code.visitInsn(returnOpcode);
        code.visitMaxs(0, 0);
        code.visitEnd();
    }

    private interface Annotated {
        AnnotationVisitor annotation(String descriptor, boolean visible);
    }

    private static void describe(Annotated target, String name, String label, String description) {
        annotate(target, Name.class, name);
        annotate(target, Label.class, label);
        annotate(target, Description.class, description);
    }

    private static void annotate(Annotated target, Class<?> annotation, @Nullable String value) {
        AnnotationVisitor visitor = target.annotation(Type.getDescriptor(annotation), true);
        if (value != null) {
            visitor.visit("value", value);
        }
        visitor.visitEnd();
    }
}
