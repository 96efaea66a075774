package org.ubipri.prisec.gateway.broker.artemis;

import java.io.File;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.io.SequentialFileFactory;
import org.apache.activemq.artemis.core.paging.PagingStoreFactory;
import org.apache.activemq.artemis.core.paging.impl.PagingStoreFactoryNIO;
import org.apache.activemq.artemis.core.persistence.StorageManager;
import org.apache.activemq.artemis.core.server.impl.ActiveMQServerImpl;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager;
import org.ubipri.prisec.gateway.files.PrivateFiles;

/** Artemis, with all that it stores in {@link StrictFiles}. */
public final class StrictServer extends ActiveMQServerImpl {
    public StrictServer(Configuration settings, ActiveMQSecurityManager rights) {
        super(settings, rights);
    }

    @Override
    protected StorageManager createStorageManager() {
        return new StrictStorage(this, ioExecutorFactory);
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
                return new StrictFiles(new File(getDirectory(), name), false, settings, ioCriticalErrorListener);
            }

            /** Artemis does not sync the file that says whose pages these are, and without it a start skips them all. */
            @Override
            public synchronized SequentialFileFactory newFileFactory(SimpleString address) throws Exception {
                SequentialFileFactory files = super.newFileFactory(address);
                Path pages = files.getDirectory().toPath();
                try (FileChannel name = FileChannel.open(pages.resolve(ADDRESS_FILE), StandardOpenOption.WRITE)) {
                    name.force(true);
                }
                PrivateFiles.syncDirectory(pages);
                PrivateFiles.syncDirectory(getDirectory().toPath());
                return files;
            }
        };
    }
}
