/* A custom launcher: it creates a JVM on its main thread, and keeps it until its standard input ends. */
#include <jni.h>
#include <stdio.h>

int main(void)
{
	JavaVMInitArgs arguments = { .version = JNI_VERSION_10 };
	JavaVM *jvm;
	void *env;

	if (JNI_CreateJavaVM(&jvm, &env, &arguments) != JNI_OK)
		return 1;
	while (getchar() != EOF)
		;
	return (*jvm)->DestroyJavaVM(jvm) != JNI_OK;
}
