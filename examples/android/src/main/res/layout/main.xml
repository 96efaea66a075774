<?xml version="1.0" encoding="utf-8"?>
<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent"
    android:layout_height="match_parent"
    android:fitsSystemWindows="true">

  <LinearLayout
      android:layout_width="match_parent"
      android:layout_height="wrap_content"
      android:orientation="vertical"
      android:padding="16dp">

    <TextView
        android:id="@+id/status"
        android:layout_width="match_parent"
        android:layout_height="wrap_content"
        android:accessibilityLiveRegion="polite"
        android:textAppearance="?android:attr/textAppearanceMedium" />

    <LinearLayout
        android:id="@+id/enrolment"
        android:layout_width="match_parent"
        android:layout_height="wrap_content"
        android:orientation="vertical">
      <EditText
          android:id="@+id/invitation"
          android:layout_width="match_parent"
          android:layout_height="wrap_content"
          android:hint="@string/invitation"
          android:importantForAutofill="no"
          android:inputType="textVisiblePassword" />
      <TextView
          android:id="@+id/question"
          android:layout_width="match_parent"
          android:layout_height="wrap_content" />
      <Button
          android:id="@+id/enrol"
          android:layout_width="match_parent"
          android:layout_height="wrap_content"
          android:filterTouchesWhenObscured="true"
          android:text="@string/enrol" />
    </LinearLayout>

    <LinearLayout
        android:id="@+id/messaging"
        android:layout_width="match_parent"
        android:layout_height="wrap_content"
        android:orientation="vertical">
      <EditText
          android:id="@+id/broker"
          android:layout_width="match_parent"
          android:layout_height="wrap_content"
          android:hint="@string/broker"
          android:importantForAutofill="no"
          android:inputType="textUri" />
      <EditText
          android:id="@+id/authority"
          android:layout_width="match_parent"
          android:layout_height="wrap_content"
          android:hint="@string/authority"
          android:importantForAutofill="no"
          android:inputType="textMultiLine|textNoSuggestions"
          android:maxLines="4" />
      <Button
          android:id="@+id/connect"
          android:layout_width="match_parent"
          android:layout_height="wrap_content"
          android:text="@string/connect" />
      <EditText
          android:id="@+id/temperature"
          android:layout_width="match_parent"
          android:layout_height="wrap_content"
          android:hint="@string/temperature"
          android:importantForAutofill="no"
          android:inputType="numberDecimal|numberSigned" />
      <Button
          android:id="@+id/publish"
          android:layout_width="match_parent"
          android:layout_height="wrap_content"
          android:text="@string/publish" />
      <TextView
          android:id="@+id/received"
          android:layout_width="match_parent"
          android:layout_height="wrap_content" />
    </LinearLayout>
  </LinearLayout>
</ScrollView>
