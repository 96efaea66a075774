package org.ubipri.prisec.android;

import android.content.Context;
import android.content.SharedPreferences;

/**
 * Where the app connects. An invitation names only the gateway's REST address, so the user types this in.
 *
 * @param authority the certificate of the broker's CA in PEM, or empty for Android's own CAs
 */
record Broker(String url, String authority) {
    static Broker load(Context context) {
        SharedPreferences saved = preferences(context);
        return new Broker(saved.getString("url", ""), saved.getString("authority", ""));
    }

    void save(Context context) {
        preferences(context)
                .edit()
                .putString("url", url)
                .putString("authority", authority)
                .apply();
    }

    boolean usesTls() {
        return url.startsWith("mqtts://") || url.startsWith("wss://");
    }

    private static SharedPreferences preferences(Context context) {
        return context.getSharedPreferences("broker", Context.MODE_PRIVATE);
    }
}
