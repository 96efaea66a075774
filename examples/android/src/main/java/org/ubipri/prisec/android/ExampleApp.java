package org.ubipri.prisec.android;

import android.app.Application;

/** Owns the {@link Device}, so that an enrolment or a connection outlasts the activity that started it. */
public final class ExampleApp extends Application {
    private Device device;

    @Override
    public void onCreate() {
        super.onCreate();
        device = new Device(this);
    }

    Device device() {
        return device;
    }
}
