<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="48dp"
    android:height="48dp"
    android:viewportWidth="24"
    android:viewportHeight="24">
  <path android:fillColor="#1F5F8B" android:pathData="M5,11h14v10h-14z" />
  <path android:pathData="M8,11v-3a4,4 0,0 1,8 0v3" android:strokeColor="#1F5F8B" android:strokeWidth="2" />
</vector>
