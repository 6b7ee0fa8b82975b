package onnx

/*
#cgo CFLAGS: -std=gnu23
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

// The little of Vulkan's interface that lists devices, so that building needs no Vulkan headers.
typedef struct { int type; const void *next; uint32_t flags; const void *application;
	uint32_t layerCount; const void *layers; uint32_t extensionCount; const void *extensions; } InstanceInfo;
typedef struct { uint32_t api, driver, vendor, id; int type; char name[256]; uint64_t rest[256]; } DeviceProperties;
enum { integratedGPU = 1, discreteGPU = 2, cpu = 4 };
constexpr uint32_t maxDevices = 16;

static int preference(int type) { return type == discreteGPU ? 4 : type == integratedGPU ? 3 : type == cpu ? 1 : 2; }

// bestAdapter copies the name of the device that WebGPU prefers, and returns its type, or -1 if there is none.
static int bestAdapter(char name[256]) {
	void *vulkan = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
	if (!vulkan) return -1;
	int (*create)(const InstanceInfo *, const void *, void **) = dlsym(vulkan, "vkCreateInstance");
	int (*list)(void *, uint32_t *, void **) = dlsym(vulkan, "vkEnumeratePhysicalDevices");
	void (*describe)(void *, DeviceProperties *) = dlsym(vulkan, "vkGetPhysicalDeviceProperties");
	void (*destroy)(void *, const void *) = dlsym(vulkan, "vkDestroyInstance");
	InstanceInfo info = {.type = 1};
	void *instance, *devices[maxDevices];
	if (!create || !list || !describe || !destroy || create(&info, nullptr, &instance) != 0) return -1;
	uint32_t count = maxDevices;
	if (list(instance, &count, devices) < 0) count = 0;
	int best = -1;
	for (uint32_t i = 0; i < count; i++) {
		DeviceProperties properties;
		describe(devices[i], &properties);
		if (best < 0 || preference(properties.type) > preference(best)) {
			best = properties.type;
			memcpy(name, properties.name, 256);
		}
	}
	destroy(instance, nullptr);
	return best;
}
*/
import "C"

import (
	"errors"
	"os"
)

// webGPUAdapter asks Vulkan which device WebGPU will run on, as the runtime does not tell.
func webGPUAdapter() (name string, software bool, err error) {
	// Outside a desktop session, Mesa's layer that asks the desktop for its GPU only prints errors.
	if os.Getenv("XDG_RUNTIME_DIR") == "" {
		if err := os.Setenv("NODEVICE_SELECT", "1"); err != nil {
			return "", false, err
		}
	}
	var buffer [256]C.char
	kind := C.bestAdapter(&buffer[0])
	if kind < 0 {
		return "", false, errors.New("there is no Vulkan adapter")
	}
	return C.GoString(&buffer[0]), kind == C.cpu, nil
}
