# R8 rules for what JUnit and AssertJ find by reflection. They keep no class of the libraries, and no name of one.
-keepattributes *Annotation*,Signature,InnerClasses,EnclosingMethod

# @EnumSource and @CsvSource. Every app has this rule from Android's default file too.
-keepclassmembers enum * {
  public static **[] values();
  public static ** valueOf(java.lang.String);
}

# @AutoClose
-keepclassmembers class org.ubipri.prisec.** { public void close(); }

# hasFieldOrPropertyWithValue
-keepclassmembers class org.ubipri.prisec.** { org.ubipri.prisec.Reason reason; }
