package org.ubipri.prisec.gateway.broker.artemis;

import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.io.IOCriticalErrorListener;
import org.apache.activemq.artemis.core.journal.Journal;
import org.apache.activemq.artemis.core.journal.impl.JournalImpl;
import org.apache.activemq.artemis.core.paging.PagingStore;
import org.apache.activemq.artemis.core.persistence.impl.journal.JournalStorageManager;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.RouteContextList;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.apache.activemq.artemis.utils.ArtemisCloseable;
import org.apache.activemq.artemis.utils.ExecutorFactory;
import org.jspecify.annotations.Nullable;

/** Artemis's two journals and its large messages, in {@link StrictFiles}. */
final class StrictStorage extends JournalStorageManager {
    StrictStorage(ActiveMQServer server, ExecutorFactory ioExecutors) {
        super(
                server.getConfiguration(),
                server.getCriticalAnalyzer(),
                server.getExecutorFactory(),
                server.getScheduledPool(),
                ioExecutors,
                server.getIoCriticalErrorListener());
    }

    /** Artemis has no method to override for the journal of queues, so it is made anew with Artemis's own arguments. */
    @Override
    protected void init(Configuration settings, IOCriticalErrorListener failures) {
        super.init(settings, failures);
        largeMessagesFactory = new StrictFiles(settings.getLargeMessagesLocation(), false, settings, failures);
        bindingsFF = new StrictFiles(settings.getBindingsLocation(), false, settings, failures);
        bindingsJournal = new JournalImpl(
                ioExecutorFactory,
                bindingsJournal.getFileSize(),
                2,
                settings.getJournalPoolFiles(),
                settings.getJournalCompactMinFiles(),
                settings.getJournalCompactPercentage(),
                settings.getJournalFileOpenTimeout(),
                bindingsFF,
                "activemq-bindings",
                "bindings",
                1,
                0,
                failures,
                settings.getJournalMaxAtticFiles());
        originalBindingsJournal = bindingsJournal;
    }

    @Override
    protected Journal createMessageJournal(Configuration settings, IOCriticalErrorListener failures, int fileSize) {
        journalFF = new StrictFiles(settings.getJournalLocation(), true, settings, failures);
        return super.createMessageJournal(settings, failures, fileSize);
    }

    /** A page takes the files of its large messages with it, whoever else needs them, so each page gets a copy. */
    @Override
    public boolean addToPage(PagingStore pages, Message message, @Nullable Transaction tx, RouteContextList queues)
            throws Exception {
        if (!message.isLargeMessage()) {
            return super.addToPage(pages, message, tx, queues);
        }
        try (ArtemisCloseable unused = closeableReadLock()) {
            return pages.page(message, tx, queues, large -> large.copy(generateID()), false) >= 0;
        }
    }
}
