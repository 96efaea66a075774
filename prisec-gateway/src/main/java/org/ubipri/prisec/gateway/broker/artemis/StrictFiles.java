package org.ubipri.prisec.gateway.broker.artemis;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.io.IOCriticalErrorListener;
import org.apache.activemq.artemis.core.io.SequentialFile;
import org.apache.activemq.artemis.core.io.buffer.TimedBufferObserver;
import org.apache.activemq.artemis.core.io.nio.NIOSequentialFile;
import org.apache.activemq.artemis.core.io.nio.NIOSequentialFileFactory;

/**
 * Files for Artemis whose writes are whole or fail. Its own give a direct buffer to one system call, and do not notice if
 * a disk that is filling up takes only a part. A heap buffer they write to its end, so these use no other kind.
 */
final class StrictFiles extends NIOSequentialFileFactory {
    /** Writes that are {@code batched} share a sync. */
    StrictFiles(File directory, boolean batched, Configuration settings, IOCriticalErrorListener failures) {
        super(
                directory,
                batched,
                settings.getJournalBufferSize_NIO(),
                settings.getJournalBufferTimeout_NIO(),
                1,
                false,
                failures,
                null);
    }

    @Override
    public ByteBuffer newBuffer(int size, boolean zeroed) {
        return ByteBuffer.allocate(size);
    }

    @Override
    public void releaseBuffer(ByteBuffer buffer) {
        // The garbage collector frees it.
    }

    @Override
    public SequentialFile createSequentialFile(String name) {
        return new NIOSequentialFile(this, getDirectory(), name, maxIO) {
            /** The usual one would write the batch's own direct buffer. */
            @Override
            protected TimedBufferObserver createTimedBufferObserver() {
                return new LocalBufferObserver() {};
            }

            @Override
            public void writeDirect(ByteBuffer bytes, boolean sync) throws Exception {
                blockingWriteDirect(bytes, sync, true);
            }

            /** Artemis only notes a failure, and a compaction would go on to replace good files with unwritten ones. */
            @Override
            public void blockingWriteDirect(ByteBuffer bytes, boolean sync, boolean release) throws Exception {
                ByteBuffer onHeap = bytes.hasArray()
                        ? bytes
                        : ByteBuffer.allocate(bytes.remaining()).put(bytes).flip();
                super.blockingWriteDirect(onHeap, sync, release);
                if (critialErrorListener.isPreviouslyFailed()) {
                    throw new IOException("a write of the broker's has failed");
                }
            }
        };
    }
}
