package org.ubipri.prisec.gateway.broker;

import java.io.File;
import java.nio.ByteBuffer;
import org.apache.activemq.artemis.api.core.ActiveMQBuffer;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.io.IOCriticalErrorListener;
import org.apache.activemq.artemis.core.io.SequentialFile;
import org.apache.activemq.artemis.core.io.SequentialFileFactory;
import org.apache.activemq.artemis.core.io.buffer.TimedBufferObserver;
import org.apache.activemq.artemis.core.io.nio.NIOSequentialFile;
import org.apache.activemq.artemis.core.io.nio.NIOSequentialFileFactory;
import org.apache.activemq.artemis.core.journal.Journal;
import org.apache.activemq.artemis.core.paging.PagingStoreFactory;
import org.apache.activemq.artemis.core.paging.impl.PagingStoreFactoryNIO;
import org.apache.activemq.artemis.core.persistence.StorageManager;
import org.apache.activemq.artemis.core.persistence.impl.journal.JournalStorageManager;
import org.apache.activemq.artemis.core.server.impl.ActiveMQServerImpl;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager;

/**
 * Artemis, whose writes of messages are whole or fail. It gives a direct buffer to one system call, and does
 * not notice if a disk that is filling up takes only a part. A heap buffer it writes to its end.
 */
final class WholeWriteServer extends ActiveMQServerImpl {
    WholeWriteServer(Configuration settings, ActiveMQSecurityManager rights) {
        super(settings, rights);
    }

    @Override
    protected StorageManager createStorageManager() {
        return new JournalStorageManager(
                getConfiguration(),
                getCriticalAnalyzer(),
                executorFactory,
                getScheduledPool(),
                ioExecutorFactory,
                ioCriticalErrorListener) {
            @Override
            protected Journal createMessageJournal(Configuration settings, IOCriticalErrorListener failures, int size) {
                journalFF = new HeapBufferFiles(settings.getJournalLocation(), true, settings, failures);
                return super.createMessageJournal(settings, failures, size);
            }

            @Override
            public void addBytesToLargeMessage(SequentialFile file, long id, ActiveMQBuffer bytes) throws Exception {
                byte[] copy = new byte[bytes.readableBytes()];
                bytes.getBytes(bytes.readerIndex(), copy);
                addBytesToLargeMessage(file, id, copy);
            }
        };
    }

    @Override
    protected PagingStoreFactory getPagingStoreFactory() {
        Configuration settings = getConfiguration();
        return new PagingStoreFactoryNIO(
                getStorageManager(),
                settings.getPagingLocation(),
                settings.getPageSyncTimeout(),
                getScheduledPool(),
                pageExecutorFactory,
                settings.isJournalSyncNonTransactional(),
                ioCriticalErrorListener,
                settings::isPurgePageFolders) {
            @Override
            protected SequentialFileFactory newFileFactory(String name) {
                return new HeapBufferFiles(new File(getDirectory(), name), false, settings, ioCriticalErrorListener);
            }
        };
    }

    private static final class HeapBufferFiles extends NIOSequentialFileFactory {
        HeapBufferFiles(File directory, boolean batched, Configuration settings, IOCriticalErrorListener failures) {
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
            };
        }
    }
}
