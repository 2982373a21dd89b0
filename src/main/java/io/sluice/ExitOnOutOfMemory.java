package io.sluice;

import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.NoSuchElementException;
import java.util.function.LongPredicate;
import org.slf4j.LoggerFactory;

/**
 * Turns on the JVM's {@code -XX:+ExitOnOutOfMemoryError}, unless the command line has decided. A process that has run out
 * of memory may have lost any of its threads, and then lives on without answering; after an exit, its store is whole.
 *
 * <p>Only the JVM sees every such error, since libraries catch them. But a jar cannot carry JVM options, and no Java API
 * sets this one. So this finds the option through the tables that HotSpot exports for debuggers, and sets it there.
 */
@SuppressWarnings("restricted") // The jar's manifest allows native access.
final class ExitOnOutOfMemory {
    private static final String OPTION = "ExitOnOutOfMemoryError";

    private final SymbolLookup jvm = SymbolLookup.libraryLookup(
            Path.of(System.getProperty("sun.boot.library.path"), "server", System.mapLibraryName("jvm")),
            Arena.global());

    private ExitOnOutOfMemory() {}

    static void enable() {
        try {
            VMOption option = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .getVMOption(OPTION);
            if (option.getOrigin() == VMOption.Origin.DEFAULT) {
                new ExitOnOutOfMemory().optionValue().set(JAVA_BOOLEAN, 0, true);
            }
        } catch (RuntimeException | LinkageError e) {
            LoggerFactory.getLogger(ExitOnOutOfMemory.class)
                    .warn("Start this JVM with -XX:+{}, as Sluice could not set it: {}", OPTION, e.toString());
        }
    }

    /** HotSpot keeps its options in the array {@code JVMFlag::flags}, each with its name and its value's address. */
    private MemorySegment optionValue() {
        long size = member(entry("Type", _ -> true), "Type", "Size");
        long name = member(field("_name"), "Struct", "Offset");
        long value = member(field("_addr"), "Struct", "Offset");
        long flags = word(member(field("flags"), "Struct", "Address"));
        for (long flag = flags; word(flag + name) != 0; flag += size) {
            if (text(word(flag + name)).equals(OPTION)) {
                return MemorySegment.ofAddress(word(flag + value)).reinterpret(1);
            }
        }
        throw new NoSuchElementException(OPTION);
    }

    /** The entry that describes that field of {@code JVMFlag}. */
    private long field(String name) {
        return entry("Struct", entry -> name.equals(text(member(entry, "Struct", "FieldName"))));
    }

    /** The address of the first matching JVMFlag entry in HotSpot's table of types ("Type") or fields ("Struct"). */
    private long entry(String table, LongPredicate matches) {
        long stride = exported("gHotSpotVM" + table + "EntryArrayStride");
        for (long entry = exported("gHotSpotVM" + table + "s");
                member(entry, table, "TypeName") != 0;
                entry += stride) {
            if (text(member(entry, table, "TypeName")).equals("JVMFlag") && matches.test(entry)) {
                return entry;
            }
        }
        throw new NoSuchElementException("JVMFlag");
    }

    private long member(long entry, String table, String name) {
        return word(entry + exported("gHotSpotVM" + table + "Entry" + name + "Offset"));
    }

    private long exported(String symbol) {
        return word(jvm.findOrThrow(symbol).address());
    }

    private static long word(long address) {
        return MemorySegment.ofAddress(address).reinterpret(Long.BYTES).get(JAVA_LONG, 0);
    }

    private static String text(long address) {
        return MemorySegment.ofAddress(address).reinterpret(Integer.MAX_VALUE).getString(0);
    }
}
